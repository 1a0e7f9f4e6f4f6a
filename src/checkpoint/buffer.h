// The staging buffers as a checkpoint uses them: values stand there as they do in the file, and
// only kernels touch them. Pointers are the device's, unless they are said to be on the host.
#pragma once

#include "base/staging.h"
#include "checkpoint/kernels.h"

// What kernels add up.
typedef struct {
  int64_t checksum;
  int64_t taken;                      // particles
  uint64_t blocks[MOST_BATCH_BLOCKS]; // checksums
} Sums;

typedef struct {
  Sums *sums;
  char *device, *host; // one and the same on a CPU
  int64_t bytes;
  bool floats; // whether the file's reals are
} Buffer;

Buffer buffer_in(const Staging *staging, int64_t real_bytes);

void *buffer_on_host(const Buffer *buffer, const void *part);
// Copies a part to the host, and returns where it is there.
const void *buffer_fetch(const Buffer *buffer, const void *part, int64_t bytes);
void buffer_send(const Buffer *buffer, void *part, int64_t bytes);

// One piece of this rank's cells. Those past the last are empty.
FieldCopy buffer_field_piece(const Buffer *buffer, const Fields *fields, int component,
                             int64_t index);

// A whole number of blocks.
int buffer_row_capacity(const Buffer *buffer, const Store *store, int species);
RowBatch buffer_rows(const Buffer *buffer, const Store *store, int species, int64_t first,
                     int count);
// They lie just after the rows.
Claim *buffer_claims(const RowBatch *rows);

void buffer_clear_sums(const Buffer *buffer);
// Adds to `checksum`.
void buffer_sum_field(const Buffer *buffer, const FieldCopy *copy);
Sums buffer_sums(const Buffer *buffer);
