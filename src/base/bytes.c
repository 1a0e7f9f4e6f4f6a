#include "base/bytes.h"

#include "base/ranks.h"
#include "base/report.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

Bytes bytes_create(size_t size) {
  const Bytes bytes = {calloc(size + 1, 1), size};
  if (!bytes.data) fail_alone("no memory is left for a file of %zu bytes", size);
  return bytes;
}

Bytes bytes_read(const char *path, int most) {
  struct stat status;
  FILE *file = stat(path, &status) == 0 ? fopen(path, "rb") : NULL;
  if (!file) return (Bytes){0};
  Bytes bytes =
      bytes_create((size_t)(S_ISREG(status.st_mode) ? min_long(status.st_size, most) : most));
  bytes.size = fread(bytes.data, 1, bytes.size, file);
  const int error = ferror(file) ? errno : 0;
  fclose(file);
  if (!error) return bytes;
  free(bytes.data);
  errno = error;
  return (Bytes){0};
}

Bytes bytes_share(Bytes bytes) {
  int size = (int)bytes.size;
  MPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (!bytes.data) bytes = bytes_create((size_t)size);
  MPI_Bcast(bytes.data, size, MPI_BYTE, 0, MPI_COMM_WORLD);
  return bytes;
}

Bytes bytes_share_file(const char *what, const char *path, int most) {
  const bool reads = this_rank() == 0;
  const Bytes bytes = reads ? bytes_read(path, most) : (Bytes){0};
  refuse_if_any(reads && !bytes.data, "cannot read %s %s: %s", what, path, strerror(errno));
  return bytes_share(bytes);
}
