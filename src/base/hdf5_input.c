#include "base/hdf5_input.h"

#include "base/types.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

// HDF5 refuses the negative handle of an earlier failure, so calls need no guards.
static hid_t noted(Hdf5Input *input, hid_t result) {
  input->failed |= result < 0;
  return result;
}

Hdf5Input input_open(const char *path) {
  Hdf5Input input = {.path = path};
  hdf5_start();
  const hid_t access = noted(&input, H5Pcreate(H5P_FILE_ACCESS));
  noted(&input, H5Pset_fapl_sec2(access));
  noted(&input, H5Pset_fclose_degree(access, H5F_CLOSE_STRONG));
  input.file = noted(&input, H5Fopen(path, H5F_ACC_RDONLY, access));
  H5Pclose(access);
  void *descriptor;
  if (!input.failed && H5Fget_vfd_handle(input.file, H5P_DEFAULT, &descriptor) >= 0)
    posix_fadvise(*(int *)descriptor, 0, 0, POSIX_FADV_SEQUENTIAL);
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

Table table_open(Hdf5Input *input, const char *name, ValueType type, int width) {
  Table table = {input_dataset(input, name, type, 2), width, .descriptor = -1};
  const hid_t id = table.dataset.node.id, space = H5Dget_space(id), stored = H5Dget_type(id);
  hsize_t shape[H5S_MAX_RANK] = {0};
  const haddr_t offset = H5Dget_offset(id);
  const hsize_t limit = (hsize_t)1 << 52; // so that no offset overflows
  // Whether the file holds the very bytes that are wanted, in one piece.
  const bool plain = H5Sget_simple_extent_dims(space, shape, NULL) == 2 && shape[0] < limit &&
                     shape[1] == (hsize_t)width && offset < limit &&
                     H5Tequal(stored, native_type(type)) > 0;
  H5Tclose(stored);
  H5Sclose(space);
  if (!plain) return table;
  table.offset = (int64_t)offset;
  table.rows = (int64_t)shape[0];
  table.row_bytes = width * (int64_t)H5Tget_size(native_type(type));
  table.descriptor = open(input->path, O_RDONLY | O_CLOEXEC);
  posix_fadvise(table.descriptor, 0, 0, POSIX_FADV_SEQUENTIAL);
  return table;
}

static bool read_bytes(int descriptor, char *to, int64_t bytes, int64_t offset) {
  for (int64_t done = 0, got; done < bytes; done += max_long(got, 0)) {
    got = pread(descriptor, to + done, (size_t)(bytes - done), offset + done);
    if (got == 0 || (got < 0 && errno != EINTR)) return false;
  }
  return true;
}

void table_read(Hdf5Input *input, const Table *table, int64_t first, int64_t rows, void *values) {
  if (table->descriptor < 0)
    input_read(input, &table->dataset, (int64_t[]){first, 0}, (int64_t[]){rows, table->width},
               values);
  else
    input->failed |= first < 0 || first > table->rows - rows ||
                     !read_bytes(table->descriptor, values, rows * table->row_bytes,
                                 table->offset + first * table->row_bytes);
}

void table_close(const Table *table) {
  if (table->descriptor >= 0) close(table->descriptor);
}
