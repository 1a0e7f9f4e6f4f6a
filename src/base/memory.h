// The one source of memory. Every block is taken before the first step and kept to the last.
//
// A run is built twice: first on a Memory that only counts, which gives the forecast, and then on
// one that allocates. So the forecast cannot drift from the truth.
#pragma once

#include "base/types.h"

typedef enum {
  PURPOSE_PARTICLES,
  PURPOSE_FIELDS,
  PURPOSE_EXCHANGE,
  PURPOSE_OUTPUT,
  PURPOSE_COUNT
} Purpose;

typedef enum {
  SPACE_DEVICE,
  SPACE_PINNED, // on the host, for copies to and from the device
  SPACE_TABLE,  // small, on the host, and real even while counting
  SPACE_COUNT
} Space;

enum { MAX_BLOCKS = 64 };

typedef struct {
  bool counting;
  int64_t bytes[PURPOSE_COUNT][SPACE_COUNT];
  int block_count;
  struct {
    void *start;
    Space space;
  } block[MAX_BLOCKS];
} Memory;

// Zeroed, and so resident. NULL while counting, except in SPACE_TABLE.
void *memory_take(Memory *memory, Purpose purpose, Space space, int64_t count, size_t size);

int64_t memory_in_space(const Memory *memory, Space space);
int64_t memory_for_purpose(const Memory *memory, Purpose purpose);

// Returns each block to the allocator of its own space.
void memory_release(Memory *memory);

// A size for people to read, such as "1.25 GiB".
typedef struct {
  char text[24];
} ByteText;
ByteText byte_text(double bytes);
