// A tile's integer sums of current or charge.
#pragma once

#include "particles/shape.h"

// They cover the nodes that the tile's particles can reach in a step.
#define SUMS_CELLS(axis) ((axis) < DIM ? TILE(axis) + 2 * REACH + 1 : 1)
#define SUMS_STRIDE(axis) ((axis) == 0 ? 1 : SUMS_CELLS(0) * ((axis) == 1 ? 1 : SUMS_CELLS(1)))
enum {
  SUMS_SIZE = SUMS_CELLS(0) * SUMS_CELLS(1) * SUMS_CELLS(2),
  SUMS_MARGIN = PATCH_MARGIN(SUMS_STRIDE(DIM - 1)),
};

typedef struct {
  PatchSum entry[3 * SUMS_SIZE + 2 * SUMS_MARGIN];
} TileSums;

// A particle adds to component c in patches of up to four nodes across c: all of them for the
// linear shape, and otherwise a row. Bit k of a node's number in its patch is a step along an axis.
KERNEL_INLINE int patch_axis(int c, int k) {
  const int across = ORDER == 1 ? k : 0;
  return across < c ? across : across + 1;
}
KERNEL_INLINE int patch_nodes_per_bit(int k) { return ORDER == 1 ? 1 : k + 1; }

KERNEL_INLINE int patch_size(int c) {
  if (patch_axis(c, 0) >= DIM) return 1;
  return ORDER == 1 && patch_axis(c, 1) < DIM ? 4 : NODES;
}

// In 2D the linear shape gives Jx and Jy two nodes each, and they share a patch.
enum { SHARED_PATCH = ORDER == 1 && DIM == 2 };
KERNEL_INLINE int patch_start(int c) { return SHARED_PATCH && c == 1 ? 2 : 0; }

// Where in the sums each value of component c's patch belongs, if its first node is `node`.
KERNEL_INLINE void patch_offsets(int c, int node, int offset[4]) {
  EACH (value, 4) {
    const int owner = SHARED_PATCH && c < 2 ? value / 2 : c, number = value - patch_start(owner);
    offset[value] = SUMS_MARGIN + owner * SUMS_SIZE + node;
    EACH (k, 2)
      offset[value] +=
          (number >> k & 1) * patch_nodes_per_bit(k) * SUMS_STRIDE(patch_axis(owner, k));
  }
}

KERNEL_INLINE Ints sums_index(const Ints node[DIM]) {
  Ints index = node[0] + (int)REACH;
  EACH (a, DIM - 1) index += (node[a + 1] + (int)REACH) * SUMS_STRIDE(a + 1);
  return patch_index(index);
}

// Jy comes before Jx, and waits for it in a patch that they share.
KERNEL_INLINE void sums_add(TileSums *sums, int c, Ints index, int node, const Ints patch[4]) {
  int offset[4];
  patch_offsets(c, node, offset);
  if (patch_start(c) == 0)
    patch_add(sums->entry, index, offset, patch, SHARED_PATCH ? 4 : patch_size(c));
}

KERNEL_INLINE void sums_clear(TileSums *sums) {
  const PatchSum zero = {0};
  TEAM_EACH (i, 3 * SUMS_SIZE + 2 * SUMS_MARGIN) sums->entry[i] = zero;
}

// Adds a tile's sums, from component `first` on, to an array in grid->current.
KERNEL_INLINE void sums_flush(const TileSums *sums, int first, const Grid *grid,
                              const int corner[3], int *array) {
  const Box reach = box_grow(grid->own, DIM, REACH, REACH + 1);
  const Box part = around_tile(&reach, corner, REACH + 1);
  TEAM_ACCUMULATES {
    TEAM_EACH_3D (place, part, SUMS_CELLS(0), SUMS_CELLS(1), SUMS_CELLS(2)) {
      const int index = place[0] + place[1] * SUMS_STRIDE(1) + place[2] * SUMS_STRIDE(2);
      const Ints wanted = place[0] + lane_numbers() < part.hi[0];
      int *target = array + index_around_tile(&grid->current, corner, place);
      EACH (c, 3) {
        if (c < first) continue;
        int offset[4], *row = target + (c - first) * grid->current.size;
        if (LANES > 1) lane_prefetch(row + rows_ahead(&grid->current), 1);
        patch_offsets(c, 0, offset);
        const Ints total = patch_total(sums->entry, SUMS_MARGIN + c * SUMS_SIZE + index, offset,
                                       patch_start(c), patch_start(c) + patch_size(c));
        lane_accumulate(row, lane_select(wanted, total, lane_ints(0)));
      }
    }
  }
}
