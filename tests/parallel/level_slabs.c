// usage: level_slabs PLANE TOTAL,POOL_ROOM,TRANSIT_ROOM...   Prints how far the balancer moves each
// inner cut of slabs that have PLANE particles in every plane of cells.
#include "exchange/balance.h"

#include <stdlib.h>

enum { MAX_SLABS = 8 };

int main(int argc, char **argv) {
  const int slabs = min_int(argc - 2, MAX_SLABS);
  SlabLoad loads[MAX_SLABS];
  int cut[MAX_SLABS + 1] = {0};
  for (int c = 0; c < slabs; c++) {
    char *rest;
    loads[c].total = strtoll(argv[c + 2], &rest, 10);
    loads[c].pool_room = strtoll(rest + 1, &rest, 10);
    loads[c].transit_room = strtoll(rest + 1, &rest, 10);
    for (int depth = 0; depth < MAX_CUT_MOVE; depth++)
      loads[c].plane[0][depth] = loads[c].plane[1][depth] = strtoll(argv[1], NULL, 10);
  }
  balancer_level(loads, slabs, cut);
  for (int c = 1; c < slabs; c++) printf("%d\n", cut[c]);
  return 0;
}
