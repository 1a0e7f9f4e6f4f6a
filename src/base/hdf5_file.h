// One HDF5 file, written by all ranks together. Every call is collective, with the same arguments
// on every rank unless it says otherwise, and ends the run if it fails.
#pragma once

#include "base/files.h"

#include <hdf5.h>

enum { MAX_DATASET_RANK = 3 };

typedef enum { VALUE_F32, VALUE_F64, VALUE_I32, VALUE_I64, VALUE_U32, VALUE_U64 } ValueType;

// Anything that carries attributes: the root, a group or a dataset.
typedef struct {
  hid_t id;
  const char *path; // of the file, for messages; owned by the Hdf5File
} Node;

typedef struct {
  Node root;
  Path path;
  int folder, descriptor; // of the system
} Hdf5File;

typedef struct {
  Node node;
  ValueType type;
  int rank;
  bool empty;
} Dataset;

// The file is `path` + ".part" until it is closed, so a file named `path` is always whole.
// Its folder is made if that alone is missing. `file` must not move while it is open.
void hdf5_create(Hdf5File *file, const char *path);
// The same, in the layout of HDF5 1.8, which puts checksums on the file's own structure.
void hdf5_create_guarded(Hdf5File *file, const char *path);
// Everything in the file must be closed first.
void hdf5_close(Hdf5File *file);

// Not collective. Sets the disk to work on what has been written so far, and does not wait for it.
void hdf5_begin_flush(const Hdf5File *file);

bool node_has(Node parent, const char *name);
// Opens the group, making it if it is new.
Node group_open(Node parent, const char *name);
void group_close(Node group);
// Gives `target` a second name.
void node_link(Node parent, const char *name, Node target);

void attribute_scalar(Node node, const char *name, ValueType type, const void *value);
void attribute_array(Node node, const char *name, ValueType type, int count, const void *values);
void attribute_int(Node node, const char *name, int64_t value);
void attribute_real(Node node, const char *name, double value);
// Strings are stored with a fixed length.
void attribute_text(Node node, const char *name, const char *text);
void attribute_texts(Node node, const char *name, int count, const char *const *texts);

// Values that no rank writes are undefined.
Dataset dataset_create(Node parent, const char *name, ValueType type, int rank,
                       const int64_t *shape);
// Each rank writes its own block, in C order; one with nothing to write passes a zero count.
void dataset_write(Dataset *dataset, const int64_t *start, const int64_t *count,
                   const void *values);
// Not collective: for a block that is one long run of bytes in the file.
void dataset_write_alone(Dataset *dataset, const int64_t *start, const int64_t *count,
                         const void *values);
// A dataset of one value, written whole.
void scalar_dataset(Node parent, const char *name, ValueType type, const void *value);
void dataset_attribute_int(Dataset *dataset, const char *name, int64_t value);
void dataset_attribute_real(Dataset *dataset, const char *name, double value);
void dataset_close(Dataset *dataset);

// What base/hdf5_input.h shares with the writer. None is collective, or ends the run.
void hdf5_start(void);
hid_t native_type(ValueType type);
typedef struct {
  hid_t in_memory, in_file;
} Spaces;
bool dataset_select(const Dataset *dataset, const int64_t *start, const int64_t *count,
                    Spaces *spaces);
