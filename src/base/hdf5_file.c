#define _GNU_SOURCE
#include "base/hdf5_file.h"

#include "base/ranks.h"
#include "base/report.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_CAUSE = 256, MAX_TEXTS = 8, MAX_TEXT = 64 };

static herr_t copy_innermost_error(unsigned depth, const H5E_error2_t *error, void *cause) {
  if (depth == 0) snprintf(cause, MAX_CAUSE, "%s", error->desc);
  return 0;
}

static bool out_of_space(void) { return errno == ENOSPC || errno == EDQUOT || errno == EFBIG; }

// Why the last HDF5 call failed. MPI-IO turns most causes into "other I/O error", so the system's
// own word comes first where it is one that a file system gives.
static void describe_failure(char cause[MAX_CAUSE]) {
  if (out_of_space() || errno == EACCES || errno == EROFS || errno == EIO || errno == ENOTDIR)
    snprintf(cause, MAX_CAUSE, "%s", strerror(errno));
  else
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, copy_innermost_error, cause);
}

// The other ranks may be waiting inside the call that failed here, and HDF5 cannot shut down around
// a broken file, so the run is aborted rather than finished.
static hid_t checked(const char *path, hid_t result) {
  if (result >= 0) return result;
  char cause[MAX_CAUSE] = "HDF5 gave no reason";
  describe_failure(cause);
  file_remove(path_of("%s" UNFINISHED, path).text); // which may be what fills the disk
  fail_alone(CANNOT_WRITE, path, cause);
}

// Open MPI 4.1 reports success from a collective write to a full disk, but leaves errno set.
static void check_write(const char *path, herr_t result) {
  checked(path, out_of_space() ? -1 : result);
}

// Collective, for a step taken while no file is open.
static void check_system_call(const char *path, bool failed) {
  const char *cause = strerror(errno);
  fail_if_any(failed, CANNOT_WRITE, path, cause);
}

hid_t native_type(ValueType type) {
  const hid_t types[] = {
      [VALUE_F32] = H5T_NATIVE_FLOAT,  [VALUE_F64] = H5T_NATIVE_DOUBLE,
      [VALUE_I32] = H5T_NATIVE_INT32,  [VALUE_I64] = H5T_NATIVE_INT64,
      [VALUE_U32] = H5T_NATIVE_UINT32, [VALUE_U64] = H5T_NATIVE_UINT64,
  };
  return types[type];
}

// Creation properties without time stamps, so that equal runs give equal files.
static hid_t timeless(const char *path, hid_t property_class) {
  const hid_t properties = checked(path, H5Pcreate(property_class));
  checked(path, H5Pset_obj_track_times(properties, false));
  return properties;
}

// A scalar where `rank` is 0.
static hid_t space_create(const char *path, int rank, const int64_t *shape) {
  hsize_t sizes[MAX_DATASET_RANK] = {0};
  for (int axis = 0; axis < rank; axis++) sizes[axis] = (hsize_t)shape[axis];
  return checked(path, H5Screate_simple(rank, sizes, NULL));
}

// Returns a descriptor of the file's folder, or -1.
static int open_folder_of(Path path) {
  const char *folder = dirname(path.text);
  check_system_call(folder, this_rank() == 0 && mkdir(folder, 0777) != 0 && errno != EEXIST);
  return open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

// ROMIO would take all before a colon for the name of a file system.
static Path name_for_mpi(const char *path, int folder) {
  if (!strchr(path, ':')) return path_of("%s" UNFINISHED, path);
  return path_of("/proc/self/fd/%d%s" UNFINISHED, folder, strrchr(path, '/'));
}

static void use_mpi(const char *path, hid_t access) {
  MPI_Info hints;
  MPI_Info_create(&hints);
  MPI_Info_set(hints, "cb_buffer_size", "4194304"); // which the memory forecast allows for
  MPI_Info_set(hints, "romio_ds_write", "disable"); // it needs file locks
  checked(path, H5Pset_fapl_mpio(access, MPI_COMM_WORLD, hints));
  MPI_Info_free(&hints);
}

void hdf5_start(void) {
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0); // many parallel file systems have none
  // Has Open MPI prefer ROMIO. Its own MPI-IO hangs in opening a file on a full disk, or if a job
  // was once killed in opening one of that name, and crashes on paths of over 240 characters.
  setenv("OMPI_MCA_io_ompio_priority", "1", 0);
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

static void create_file(Hdf5File *file, const char *path, H5F_libver_t layout) {
  file->path = path_of("%s", path);
  file->folder = open_folder_of(file->path);
  check_system_call(path, file->folder < 0);

  hdf5_start();
  const hid_t creation = timeless(path, H5P_FILE_CREATE);
  const hid_t access = checked(path, H5Pcreate(H5P_FILE_ACCESS));
  use_mpi(path, access);
  checked(path, H5Pset_libver_bounds(access, layout, H5F_LIBVER_V18));
  checked(path, H5Pset_coll_metadata_write(access, true));
  checked(path, H5Pset_fclose_degree(access, H5F_CLOSE_SEMI)); // a leaked handle is an error
  const Path unfinished = name_for_mpi(path, file->folder);
  errno = 0;
  const hid_t id = checked(path, H5Fcreate(unfinished.text, H5F_ACC_TRUNC, creation, access));
  file->descriptor = open(unfinished.text, O_RDONLY | O_CLOEXEC);
  file->root = (Node){id, file->path.text};
  checked(path, H5Pclose(access));
  checked(path, H5Pclose(creation));
}

void hdf5_create(Hdf5File *file, const char *path) { create_file(file, path, H5F_LIBVER_EARLIEST); }

void hdf5_create_guarded(Hdf5File *file, const char *path) {
  create_file(file, path, H5F_LIBVER_V18);
}

// Only a hint: any failure shows in the flush at the end.
void hdf5_begin_flush(const Hdf5File *file) {
  sync_file_range(file->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void hdf5_close(Hdf5File *file) {
  const char *path = file->path.text;
  errno = 0;
  check_write(path, H5Fflush(file->root.id, H5F_SCOPE_GLOBAL));
  check_write(path, H5Fclose(file->root.id));
  close(file->descriptor);
  close(file->folder);
  MPI_Barrier(MPI_COMM_WORLD); // a rank that failed never arrives
  check_system_call(path, this_rank() == 0 && !file_publish(path));
}

bool node_has(Node parent, const char *name) {
  return checked(parent.path, H5Lexists(parent.id, name, H5P_DEFAULT)) > 0;
}

Node group_open(Node parent, const char *name) {
  const char *path = parent.path;
  if (node_has(parent, name))
    return (Node){checked(path, H5Gopen2(parent.id, name, H5P_DEFAULT)), path};
  const hid_t creation = timeless(path, H5P_GROUP_CREATE);
  const hid_t id = checked(path, H5Gcreate2(parent.id, name, H5P_DEFAULT, creation, H5P_DEFAULT));
  checked(path, H5Pclose(creation));
  return (Node){id, path};
}

void group_close(Node group) { checked(group.path, H5Gclose(group.id)); }

void node_link(Node parent, const char *name, Node target) {
  checked(parent.path, H5Olink(target.id, parent.id, name, H5P_DEFAULT, H5P_DEFAULT));
}

static void attribute_write(Node node, const char *name, hid_t type, int rank, int64_t count,
                            const void *values) {
  const char *path = node.path;
  const hid_t space = space_create(path, rank, &count);
  const hid_t id = checked(path, H5Acreate2(node.id, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
  checked(path, H5Awrite(id, type, values));
  checked(path, H5Aclose(id));
  checked(path, H5Sclose(space));
}

void attribute_scalar(Node node, const char *name, ValueType type, const void *value) {
  attribute_write(node, name, native_type(type), 0, 1, value);
}

void attribute_array(Node node, const char *name, ValueType type, int count, const void *values) {
  attribute_write(node, name, native_type(type), 1, count, values);
}

void attribute_int(Node node, const char *name, int64_t value) {
  attribute_scalar(node, name, VALUE_I64, &value);
}

void attribute_real(Node node, const char *name, double value) {
  attribute_scalar(node, name, VALUE_F64, &value);
}

static void attribute_strings(Node node, const char *name, size_t width, int rank, int count,
                              const char *strings) {
  const hid_t type = checked(node.path, H5Tcopy(H5T_C_S1));
  checked(node.path, H5Tset_size(type, width));
  attribute_write(node, name, type, rank, count, strings);
  checked(node.path, H5Tclose(type));
}

void attribute_text(Node node, const char *name, const char *text) {
  attribute_strings(node, name, strlen(text) + 1, 0, 1, text);
}

void attribute_texts(Node node, const char *name, int count, const char *const *texts) {
  char strings[MAX_TEXTS][MAX_TEXT] = {{0}};
  if (count > MAX_TEXTS) fail_alone("attribute %s has more than %d strings", name, MAX_TEXTS);
  for (int i = 0; i < count; i++) snprintf(strings[i], MAX_TEXT, "%s", texts[i]);
  attribute_strings(node, name, MAX_TEXT, 1, count, (const char *)strings);
}

static bool has_no_values(int rank, const int64_t *shape) {
  for (int axis = 0; axis < rank; axis++)
    if (shape[axis] == 0) return true;
  return false;
}

Dataset dataset_create(Node parent, const char *name, ValueType type, int rank,
                       const int64_t *shape) {
  const char *path = parent.path;
  const hid_t space = space_create(path, rank, shape);
  const hid_t creation = timeless(path, H5P_DATASET_CREATE);
  checked(path, H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  const hid_t id = checked(path, H5Dcreate2(parent.id, name, native_type(type), space, H5P_DEFAULT,
                                            creation, H5P_DEFAULT));
  checked(path, H5Pclose(creation));
  checked(path, H5Sclose(space));
  return (Dataset){{id, path}, type, rank, has_no_values(rank, shape)};
}

bool dataset_select(const Dataset *dataset, const int64_t *start, const int64_t *count,
                    Spaces *spaces) {
  hsize_t corner[MAX_DATASET_RANK] = {0}, sizes[MAX_DATASET_RANK] = {0};
  for (int axis = 0; axis < dataset->rank; axis++) {
    corner[axis] = (hsize_t)start[axis];
    sizes[axis] = (hsize_t)count[axis];
  }
  spaces->in_memory = H5Screate_simple(dataset->rank, sizes, NULL);
  spaces->in_file = H5Dget_space(dataset->node.id);
  return spaces->in_memory >= 0 && H5Sget_simple_extent_ndims(spaces->in_file) == dataset->rank &&
         H5Sselect_hyperslab(spaces->in_file, H5S_SELECT_SET, corner, NULL, sizes, NULL) >= 0;
}

static void write_block(Dataset *dataset, const int64_t *start, const int64_t *count,
                        const void *values, H5FD_mpio_xfer_t mode) {
  if (dataset->empty) return; // it has no address in the file, which MPI-IO would ask for
  const char *path = dataset->node.path;
  Spaces spaces;
  checked(path, dataset_select(dataset, start, count, &spaces) ? 0 : -1);
  const hid_t transfer = checked(path, H5Pcreate(H5P_DATASET_XFER));
  checked(path, H5Pset_dxpl_mpio(transfer, mode));
  errno = 0;
  check_write(path, H5Dwrite(dataset->node.id, native_type(dataset->type), spaces.in_memory,
                             spaces.in_file, transfer, values));
  checked(path, H5Pclose(transfer));
  checked(path, H5Sclose(spaces.in_file));
  checked(path, H5Sclose(spaces.in_memory));
}

void dataset_write(Dataset *dataset, const int64_t *start, const int64_t *count,
                   const void *values) {
  write_block(dataset, start, count, values, H5FD_MPIO_COLLECTIVE);
}

void dataset_write_alone(Dataset *dataset, const int64_t *start, const int64_t *count,
                         const void *values) {
  write_block(dataset, start, count, values, H5FD_MPIO_INDEPENDENT);
}

void scalar_dataset(Node parent, const char *name, ValueType type, const void *value) {
  const Dataset dataset = dataset_create(parent, name, type, 0, NULL);
  if (this_rank() == 0)
    checked(parent.path,
            H5Dwrite(dataset.node.id, native_type(type), H5S_ALL, H5S_ALL, H5P_DEFAULT, value));
  checked(parent.path, H5Dclose(dataset.node.id));
}

void dataset_attribute_int(Dataset *dataset, const char *name, int64_t value) {
  attribute_int(dataset->node, name, value);
}

void dataset_attribute_real(Dataset *dataset, const char *name, double value) {
  attribute_real(dataset->node, name, value);
}

void dataset_close(Dataset *dataset) { checked(dataset->node.path, H5Dclose(dataset->node.id)); }
