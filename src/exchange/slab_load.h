// What the balancer needs to know of a slab's particles.
#pragma once

#include "particles/store.h"

typedef struct {
  int64_t total;
  int64_t pool_room, transit_room; // the most it may take at one move of the cuts, and pass on
  int64_t plane[2][MAX_CUT_MOVE];  // in the planes of cells at each end, from the end inwards
} SlabLoad;

typedef struct {
  Grid grid;
  Store store;
  SlabLoad *load;
} LoadCount;

DECLARE_KERNEL(count_slab_load, LoadCount, int64_t)
