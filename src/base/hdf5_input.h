// An HDF5 file that one rank reads on its own, and that may be damaged: a call that fails sets
// `failed` and leaves its output undefined. So no rank is ever left waiting for another.
#pragma once

#include "base/hdf5_file.h"

typedef struct {
  const char *path; // the caller's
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

// A dataset of two axes whose rows are read in long runs. The system reads ahead well only for one
// stream to a descriptor, so each table has its own.
typedef struct {
  Dataset dataset;
  int width;
  int descriptor; // -1 where HDF5 must do the reading
  int64_t offset, rows, row_bytes;
} Table;

Table table_open(Hdf5Input *input, const char *name, ValueType type, int width);
void table_read(Hdf5Input *input, const Table *table, int64_t first, int64_t rows, void *values);
void table_close(const Table *table);
