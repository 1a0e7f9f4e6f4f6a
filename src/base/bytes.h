// The contents of a file, on the heap. Only for start-up, so outside the plan of base/memory.h.
#pragma once

#include "base/types.h"

typedef struct {
  char *data; // followed by a NUL; for the holder to free
  size_t size;
} Bytes;

// Zeroed.
C_LINKAGE Bytes bytes_create(size_t size);

// The first `most` of a file or a pipe. With no data if it cannot be read, and the cause in errno.
C_LINKAGE Bytes bytes_read(const char *path, int most);

// Collective. Gives every rank those of rank 0.
C_LINKAGE Bytes bytes_share(Bytes bytes);

// Collective. Rank 0 reads the file for all, or the program ends with STATUS_BAD_INPUT.
C_LINKAGE Bytes bytes_share_file(const char *what, const char *path, int most);
