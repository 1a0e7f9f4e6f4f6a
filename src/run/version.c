#include "run/version.h"

#include "backend/device.h"
#include "commit.h"

#include <hdf5.h>
#include <mpi.h>
#include <string.h>

const char *version_text(void) {
  static char mpi[MPI_MAX_LIBRARY_VERSION_STRING], text[512];
  int length;
  unsigned major, minor, patch;
  MPI_Get_library_version(mpi, &length);
  H5get_libversion(&major, &minor, &patch);
  for (char *tab; (tab = strchr(mpi, '\t'));) *tab = ' ';
  snprintf(
      text, sizeof text, "Foreshock %s (commit %s), %s back end, %s precision, %.*s, HDF5 %u.%u.%u",
      FORESHOCK_VERSION, FORESHOCK_COMMIT, device_backend, sizeof(real) == 4 ? "single" : "double",
      (int)strcspn(mpi, ",\n"), mpi, major, minor, patch);
  return text;
}
