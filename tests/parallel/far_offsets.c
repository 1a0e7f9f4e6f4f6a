// usage: far_offsets FILE   Each rank claims 2^32 + 5 entries of a sparse file, as a dump of
// particles would, and writes its rank + 1 in the last. Likewise in the corner of a wide mesh.
#include "base/hdf5_file.h"
#include "base/ranks.h"
#include "base/report.h"
#include "base/staging.h"

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  const int64_t own = (1LL << 32) + 5, one[2] = {1, 1};
  const int64_t total = ranks_sum(own), last = ranks_sum_before(own) + own - 1;
  const int32_t value = this_rank() + 1;
  Hdf5File file;
  hdf5_create(&file, argv[1]);

  Dataset list = dataset_create(file.root, "list", VALUE_I32, 1, &total);
  dataset_write(&list, &last, one, &value);
  dataset_attribute_int(&list, "count", total);
  dataset_close(&list);

  const Box cells = {{0, 0, 0}, {1 << 17, (1 << 15) + 1, 1}};
  const Box piece = box_piece(&cells, 1, box_volume(&cells) - value);
  Dataset mesh =
      dataset_create(file.root, "mesh", VALUE_I32, 2, (int64_t[]){cells.hi[0], cells.hi[1]});
  dataset_write(&mesh, (int64_t[]){piece.lo[0], piece.lo[1]}, one, &value);
  dataset_close(&mesh);

  hdf5_close(&file);
  finish(STATUS_FINISHED);
}
