// An HDF5 file that one rank reads on its own, and that may be damaged: a call that fails sets
// `failed` and leaves its output undefined. So no rank is ever left waiting for another.
#pragma once

#include "base/hdf5_file.h"

typedef struct {
  hid_t file;
  bool failed;
} Hdf5Input;

Hdf5Input input_open(const char *path);
// Closes its datasets too.
void input_close(Hdf5Input *input);

// Attributes of the root. The first fails unless there are exactly `count` values.
void input_attribute(Hdf5Input *input, const char *name, ValueType type, int64_t count,
                     void *values);
void input_text(Hdf5Input *input, const char *name, char *text, size_t capacity);

// `type` is what its values are to be converted to.
Dataset input_dataset(Hdf5Input *input, const char *name, ValueType type, int rank);
void input_read(Hdf5Input *input, const Dataset *dataset, const int64_t *start,
                const int64_t *count, void *values);

// Only a hint to the system, that these rows of a dataset will soon be read.
void input_expect(const Hdf5Input *input, const Dataset *dataset, int64_t first, int64_t rows);
