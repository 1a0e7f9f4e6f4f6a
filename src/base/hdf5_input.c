#include "base/hdf5_input.h"

#include <fcntl.h>

// HDF5 refuses the negative handle of an earlier failure, so calls need no guards.
static hid_t noted(Hdf5Input *input, hid_t result) {
  input->failed |= result < 0;
  return result;
}

Hdf5Input input_open(const char *path) {
  Hdf5Input input = {0};
  hdf5_start();
  const hid_t access = noted(&input, H5Pcreate(H5P_FILE_ACCESS));
  noted(&input, H5Pset_fapl_sec2(access));
  noted(&input, H5Pset_fclose_degree(access, H5F_CLOSE_STRONG));
  input.file = noted(&input, H5Fopen(path, H5F_ACC_RDONLY, access));
  H5Pclose(access);
  return input;
}

void input_close(Hdf5Input *input) { noted(input, H5Fclose(input->file)); }

static void read_attribute(Hdf5Input *input, const char *name, hid_t type, int64_t count,
                           void *values) {
  const hid_t attribute = noted(input, H5Aopen(input->file, name, H5P_DEFAULT));
  const hid_t space = noted(input, H5Aget_space(attribute));
  input->failed |= H5Sget_simple_extent_npoints(space) != count;
  if (!input->failed) noted(input, H5Aread(attribute, type, values));
  H5Sclose(space);
  H5Aclose(attribute);
}

void input_attribute(Hdf5Input *input, const char *name, ValueType type, int64_t count,
                     void *values) {
  read_attribute(input, name, native_type(type), count, values);
}

void input_text(Hdf5Input *input, const char *name, char *text, size_t capacity) {
  const hid_t type = noted(input, H5Tcopy(H5T_C_S1));
  noted(input, H5Tset_size(type, capacity));
  read_attribute(input, name, type, 1, text);
  text[capacity - 1] = '\0';
  H5Tclose(type);
}

Dataset input_dataset(Hdf5Input *input, const char *name, ValueType type, int rank) {
  const hid_t id = noted(input, H5Dopen2(input->file, name, H5P_DEFAULT));
  return (Dataset){.node.id = id, .type = type, .rank = rank};
}

void input_read(Hdf5Input *input, const Dataset *dataset, const int64_t *start,
                const int64_t *count, void *values) {
  Spaces spaces;
  input->failed |= !dataset_select(dataset, start, count, &spaces);
  if (!input->failed)
    noted(input, H5Dread(dataset->node.id, native_type(dataset->type), spaces.in_memory,
                         spaces.in_file, H5P_DEFAULT, values));
  H5Sclose(spaces.in_file);
  H5Sclose(spaces.in_memory);
}

void input_expect(const Hdf5Input *input, const Dataset *dataset, int64_t first, int64_t rows) {
  hsize_t shape[H5S_MAX_RANK] = {0};
  const hid_t space = H5Dget_space(dataset->node.id);
  H5Sget_simple_extent_dims(space, shape, NULL);
  H5Sclose(space);
  void *descriptor;
  if (shape[0] == 0 || H5Fget_vfd_handle(input->file, H5P_DEFAULT, &descriptor) < 0) return;
  const hsize_t row = H5Dget_storage_size(dataset->node.id) / shape[0];
  posix_fadvise(*(int *)descriptor, (off_t)(H5Dget_offset(dataset->node.id) + first * row),
                (off_t)(rows * row), POSIX_FADV_WILLNEED);
}
