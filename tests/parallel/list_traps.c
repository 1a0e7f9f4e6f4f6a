// usage: list_traps MPI_VERSION GTL_LOADED VISIBLE_GPUS RANKS_ON_GPU UNIFIED
// Prints the doctor's advice to one of four ranks on a node with AMD GPUs.
#include "doctor/traps.h"

#include <stdio.h>

int main(int argc, char **argv) {
  if (argc != 6) return 2;
  const Circumstances job = {
      .machine = {.node_ranks = 4, .device_ranks = argv[4][0] - '0'},
      .device = {.visible = argv[3][0] - '0', .unified = argv[5][0] == '1', .total = 1},
      .mpi_version = argv[1],
      .amd = true,
      .gtl_loaded = argv[2][0] == '1',
      .ranks = 4};
  for (int trap = 0; trap < TRAP_COUNT; trap++) {
    const char *advice = trap_advice(trap, &job);
    if (advice) puts(advice);
  }
  return 0;
}
