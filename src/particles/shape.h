// The shape of a particle: a B-spline of order ORDER, over NODES points along each axis.
#pragma once

#include "particles/pages.h"

#define TILE(axis) TILE_CELLS(DIM, ORDER, axis)

// Defines a kernel that DECLARE_SHAPED_KERNEL has declared.
#define PASTE_ORDER(name, order, Args) TEAM_KERNEL(name##_order_##order, Args)
#define EXPAND_ORDER(name, order, Args) PASTE_ORDER(name, order, Args)
#define SHAPED_KERNEL(name, Args) EXPAND_ORDER(name, ORDER, Args)

enum {
  NODES = ORDER + 1,
  REACH = SHAPE_REACH(ORDER),
  SHAPE_LAG = (ORDER - 1) * (ONE_CELL / 2), // the first point changes this far past it
};

// The first of the points, spaced like the nodes, that a particle covers.
KERNEL_INLINE Ints shape_first(Ints position) {
  return (position - (int)SHAPE_LAG) >> (int)FRACTION_BITS;
}

// beyond[k] is the share of a particle that lies on point first + k and the later ones, when
// it has come `phase`, from 0 to ONE_CELL, through the range in which that is its first point.
//
// This is the cumulative spline, built up order by order as by Cox and de Boor. Until the last
// division it is a whole number at both ends of the range, so neighbouring ranges agree
// to the bit about a particle between them.
KERNEL_INLINE void shape_shares(Ints phase, Reals beyond[NODES]) {
  const Reals f = lane_to_reals(phase) * (real)(1.0 / ONE_CELL);
  real whole = 1;
  beyond[0] = lane_reals(1);
  beyond[1] = f;
  EACH (lower, ORDER - 1) {
    const int order = lower + 2;
    beyond[order] = f * beyond[order - 1];
    EACH (down, order - 1) {
      const int k = order - 1 - down;
      const Reals before = k > 1 ? beyond[k - 1] : lane_reals(whole);
      beyond[k] = lane_fma(f + (real)(order - k), before, ((real)k - f) * beyond[k]);
    }
    whole *= (real)order;
  }
  if (ORDER > 1)
    EACH (k, ORDER) beyond[k + 1] *= 1 / whole;
}

// The part of a box from REACH cells before a tile to `beyond` cells after it, counted from there.
KERNEL_INLINE Box around_tile(const Box *box, const int corner[3], int beyond) {
  Box part = {{0, 0, 0}, {1, 1, 1}};
  EACH (a, DIM) {
    part.lo[a] = max_int(box->lo[a] - corner[a] + REACH, 0);
    part.hi[a] = min_int(box->hi[a] - corner[a], TILE(a) + beyond) + REACH;
  }
  return part;
}

// Where a place counted that way lies in an array.
KERNEL_INLINE int64_t index_around_tile(const Layout *layout, const int corner[3],
                                        const int place[3]) {
  int64_t index = 0;
  EACH (a, DIM)
    index += (corner[a] - REACH + place[a] - layout->origin[a]) * layout_stride(layout, a);
  return index;
}

// A CPU does not foresee the jumps from row to row around a tile. It asks for what lies this far
// on.
KERNEL_INLINE int64_t rows_ahead(const Layout *layout) {
  return (DIM == 3 ? layout->stride[2] : DIM == 2 ? 4 * layout->stride[1] : 0) + LANES - 1;
}
