// The small fixed buffers through which output streams, so that the host mirrors nothing.
#pragma once

#include "base/memory.h"

typedef struct {
  char *device, *host;
  int64_t bytes; // of each
} Staging;

enum { LEAST_STAGING_BYTES = 1 << 20, MOST_STAGING_BYTES = 8 << 20 };

// No larger than needed for `most_bytes` at a time.
static inline Staging staging_create(Memory *memory, double most_bytes) {
  const int64_t bytes =
      round_up((int64_t)fmin(fmax(most_bytes, LEAST_STAGING_BYTES), MOST_STAGING_BYTES), 4096);
  const Staging staging = {(char *)memory_take(memory, PURPOSE_OUTPUT, SPACE_DEVICE, bytes, 1),
                           (char *)memory_take(memory, PURPOSE_OUTPUT, SPACE_PINNED, bytes, 1),
                           bytes};
  return staging;
}

// Cuts a box into pieces of at most `capacity` cells, as whole along z and then y as they can be.
// Pieces past the last are empty.
static inline Box box_piece(const Box *box, int64_t capacity, int64_t index) {
  Box piece = {{0, 0, 0}, {0, 0, 0}};
  if (box_volume(box) == 0) return piece;
  for (int a = 2; a >= 0; a--) {
    const int64_t size = min_long(box_size(box, a), capacity);
    const int64_t pieces = divide_up(box_size(box, a), size);
    piece.lo[a] = (int)min_long(box->lo[a] + (a ? index % pieces : index) * size, box->hi[a]);
    piece.hi[a] = (int)min_long(piece.lo[a] + size, box->hi[a]);
    index /= pieces;
    capacity /= size;
  }
  return piece;
}
