// The charge and current of linear shapes, in integers, so that continuity holds exactly and sums
// do not depend on their order.
//
// A set of axes is a bit mask. For a particle of charge Q at fractions f of its cell, the charge on
// the corners that are high along every axis of a set S is defined as round(Q prod_S f). Each
// corner's own charge follows by differences. A fraction of 1 drops out of the product exactly, so
// neighbouring cells agree about a particle on the face between them.
#pragma once

#include "particles/push.h"

// A tile's sums cover the nodes of the cells that its particles can reach in a step.
#define SUMS_CELLS(axis) ((axis) < DIM ? TILE(axis) + 3 : 1)
#define SUMS_STRIDE(axis) ((axis) == 0 ? 1 : SUMS_CELLS(0) * ((axis) == 1 ? 1 : SUMS_CELLS(1)))
enum { SUMS_SIZE = SUMS_CELLS(0) * SUMS_CELLS(1) * SUMS_CELLS(2), CORNERS = 1 << DIM };

enum { SUMS_MARGIN = PATCH_MARGIN(SUMS_STRIDE(DIM - 1)) };

typedef struct {
  PatchSum entry[3 * SUMS_SIZE + 2 * SUMS_MARGIN];
} TileSums;

// A particle adds to component c on the corners of its cell across c: a patch of 1, 2 or 4.
KERNEL_INLINE int patch_size(int c) { return c < DIM ? CORNERS / 2 : CORNERS; }
KERNEL_INLINE int patch_step(int c, int k) { return SUMS_STRIDE(k < c ? k : k + 1); }

KERNEL_INLINE Ints sums_index(const Ints cell[DIM]) {
  Ints index = cell[0] + 1;
  EACH (a, DIM - 1) index += (cell[a + 1] + 1) * SUMS_STRIDE(a + 1);
  return index;
}

KERNEL_INLINE void sums_add(TileSums *sums, int c, Ints index, const Ints *patch) {
  const int step[2] = {patch_step(c, 0), patch_step(c, 1)};
  patch_add(sums->entry + SUMS_MARGIN + c * SUMS_SIZE, index, step, patch, patch_size(c));
}

KERNEL_INLINE int highest_axis(int set) { return set >= 4 ? 2 : set >= 2 ? 1 : 0; }

// The charge beyond each set of axes.
KERNEL_INLINE void charge_beyond(Reals charge, const Reals fraction[DIM], Ints beyond[CORNERS]) {
  Reals product[CORNERS];
  EACH (set, CORNERS) {
    const int a = highest_axis(set);
    product[set] = set ? product[set & ~(1 << a)] * fraction[a] : charge;
    beyond[set] = lane_round(product[set]);
  }
}

// Turns amounts beyond each set of axes into amounts on each corner.
KERNEL_INLINE void share_among_corners(Ints *amount, int corners) {
  EACH (a, DIM)
    EACH (set, corners)
      if (set & (1 << a)) amount[set ^ (1 << a)] -= amount[set];
}

// The charge on each corner of the cell at `position`, whose index in the sums it returns.
KERNEL_INLINE Ints corner_charges(Reals charge, const Ints position[DIM], Ints corner[CORNERS]) {
  Ints cell[DIM];
  Reals fraction[DIM];
  EACH (a, DIM) cell[a] = position[a] >> (int)FRACTION_BITS;
  EACH (a, DIM) fraction[a] = cell_fraction(position[a] & (ONE_CELL - 1));
  charge_beyond(charge, fraction, corner);
  share_among_corners(corner, CORNERS);
  return sums_index(cell);
}

// The mean of the product of the fractions in `set`, of at most two axes, along a straight move.
KERNEL_INLINE Reals mean_product(const Reals middle[DIM], const Reals move[DIM], int set) {
  const int last = highest_axis(set), rest = set & ~(1 << last), first = highest_axis(rest);
  if (!rest) return middle[last];
  return lane_fma(middle[first], middle[last], move[first] * move[last] * (real)(1.0 / 12));
}

// The current of a straight move within one cell. The change of each charge beyond a set is split
// among the set's axes as by Esirkepov (2001); the last axis takes what rounding leaves over.
KERNEL_INLINE void deposit_segment(TileSums *sums, Reals charge, const Ints cell[DIM],
                                   const Ints from[DIM], const Ints to[DIM]) {
  Reals start[DIM], end[DIM], middle[DIM], move[DIM];
  EACH (a, DIM) {
    start[a] = cell_fraction(from[a] - cell[a] * (int)ONE_CELL);
    end[a] = cell_fraction(to[a] - cell[a] * (int)ONE_CELL);
    move[a] = end[a] - start[a];
    middle[a] = lane_fma(lane_reals(0.5), move[a], start[a]);
  }
  Ints before[CORNERS], after[CORNERS], flux[DIM][CORNERS / 2];
  charge_beyond(charge, start, before);
  charge_beyond(charge, end, after);

  EACH (set, CORNERS) {
    Ints left_over = after[set] - before[set];
    EACH (a, DIM) {
      if (!(set & (1 << a))) continue;
      const int others = set & ~(1 << a);
      const int across = (others & ((1 << a) - 1)) | (others >> (a + 1) << a); // without bit a
      flux[a][across] = a == highest_axis(set)
                            ? left_over
                            : lane_round(charge * move[a] * mean_product(middle, move, others));
      left_over -= flux[a][across];
    }
  }
  const Ints index = sums_index(cell);
  EACH (a, DIM) {
    share_among_corners(flux[a], CORNERS / 2);
    sums_add(sums, a, index, flux[a]);
  }
}

// The second parts of the moves that cross faces. Few do, so they are packed into full lanes.
typedef struct {
  Ints from[DIM][GROUPS + (LANES > 1)], to[DIM][GROUPS + (LANES > 1)];
  int count;
} Crossings;

// The current along the grid's axes of a move from `from` towards `aim`, which a wall may turn
// back to end at `to`. A move that crosses faces is split where it meets them, as in the zigzag
// scheme of Umeda et al. (2003), and its second part is left in `crossings`.
KERNEL_INLINE void deposit_move(TileSums *sums, Crossings *crossings, Reals charge, Ints present,
                                const Ints from[DIM], const Ints aim[DIM], const Ints to[DIM]) {
  Ints cell[DIM], relay[DIM], crosses = lane_ints(0);
  EACH (a, DIM) {
    const Ints aim_cell = aim[a] >> (int)FRACTION_BITS;
    cell[a] = from[a] >> (int)FRACTION_BITS;
    relay[a] = lane_select(aim_cell == cell[a], from[a] + ((aim[a] - from[a]) >> 1),
                           lane_max(aim_cell, cell[a]) * (int)ONE_CELL);
    crosses |= aim_cell != cell[a];
  }
  const int count = crossings->count;
  EACH (a, DIM) {
    relay[a] = lane_select(crosses, relay[a], to[a]);
    lane_append(crossings->from[a], count, crosses & present, relay[a]);
    crossings->count = lane_append(crossings->to[a], count, crosses & present, to[a]);
  }
  deposit_segment(sums, charge, cell, from, relay);
}

KERNEL_INLINE void deposit_crossings(TileSums *sums, const Crossings *crossings, real charge) {
  for (int g = 0; g < GROUPS && g * LANES < crossings->count; g++) {
    const Ints present = lanes_before(crossings->count, g * LANES);
    Ints cell[DIM], from[DIM], to[DIM];
    EACH (a, DIM) {
      from[a] = lane_select(present, crossings->from[a][g], lane_ints(0));
      to[a] = lane_select(present, crossings->to[a][g], lane_ints(0));
      cell[a] = to[a] >> (int)FRACTION_BITS;
    }
    deposit_segment(sums, lane_reals(charge), cell, from, to);
  }
}

// The current along an absent axis, where the particle would have moved by `cells`. The lowest
// bits of its position dither the rounding, which would otherwise silence slow particles.
KERNEL_INLINE void deposit_across(TileSums *sums, int c, Reals charge, Reals cells,
                                  const Ints middle[DIM]) {
  const Reals dither = lane_to_reals((middle[0] & 255) * 2 - 255) * (real)(1.0 / 512);
  Ints corner[CORNERS];
  const Ints index = corner_charges(lane_fma(charge, cells, dither), middle, corner);
  sums_add(sums, c, index, corner);
}

KERNEL_INLINE void sums_clear(TileSums *sums) {
  const PatchSum zero = {0};
  TEAM_EACH (i, 3 * SUMS_SIZE + 2 * SUMS_MARGIN) sums->entry[i] = zero;
}

// Adds a tile's sums, from component `first` on, to an array in grid->current. What lies beyond a
// wall is left out; the exchange puts mirror images there.
KERNEL_INLINE void sums_flush(const TileSums *sums, int first, const Grid *grid,
                              const int corner[3], int *array) {
  const Box reach = grid_within_walls(grid, box_grow(grid->own, DIM, 1, 2));
  const Box part = around_tile(&reach, corner, 2);
  TEAM_ACCUMULATES {
    TEAM_EACH_3D (place, part, SUMS_CELLS(0), SUMS_CELLS(1), SUMS_CELLS(2)) {
      const int index = place[0] + place[1] * SUMS_STRIDE(1) + place[2] * SUMS_STRIDE(2);
      const Ints wanted = place[0] + lane_numbers() < part.hi[0];
      int *target = array + index_around_tile(&grid->current, corner, place);
      EACH (c, 3) {
        if (c < first) continue;
        const int step[2] = {patch_step(c, 0), patch_step(c, 1)};
        const Ints total =
            patch_total(sums->entry + SUMS_MARGIN + c * SUMS_SIZE, index, step, patch_size(c));
        lane_accumulate(target + (c - first) * grid->current.size,
                        lane_select(wanted, total, lane_ints(0)));
      }
    }
  }
}
