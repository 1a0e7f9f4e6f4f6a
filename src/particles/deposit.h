// Charge and current in integers, so that continuity holds exactly and sums do not depend on their
// order.
//
// A particle covers POINTS nodes, numbered with x fastest. The charge on a node and on all that lie
// beyond it along every axis is defined as round(Q Cx Cy Cz), with the shares C of shape.h. Each
// node's own charge follows by differences. A share of 1 drops out of the product exactly, so the
// result does not depend on which of two neighbouring blocks of nodes it is worked out in.
#pragma once

#include "particles/bounds.h"
#include "particles/sums.h"

#define POINT_STRIDE(axis) ((axis) == 0 ? 1 : NODES * ((axis) == 1 ? 1 : NODES))
enum { POINTS = NODES * POINT_STRIDE(DIM - 1), NO_AXIS = 3 };

// Goes through the points from the last to the first. A single loop would be too long for some
// compilers to unroll.
#define EACH_POINT(point)                                                                          \
  EACH (plane, NODES)                                                                              \
  UNROLL for (int point = (NODES - plane) * POINT_STRIDE(DIM - 1) - 1, k = 0;                      \
              k < POINT_STRIDE(DIM - 1); k++, point--)

// How far from the first node a point lies along an axis.
KERNEL_INLINE int point_place(int point, int axis) { return point / POINT_STRIDE(axis) % NODES; }

typedef struct {
  Reals beyond[DIM][NODES];
} Shape;

// A particle right on a wall lies wholly on the wall's nodes, where its image cancels it. So one
// that is absorbed there leaves no rounding behind. The linear shape does that by itself.
KERNEL_INLINE Shape shape_at(const Ints position[DIM], const Ints first[DIM],
                             const Bounds *bounds) {
  Shape shape;
  EACH (a, DIM)
    shape_shares(position[a] - (int)SHAPE_LAG - first[a] * (int)ONE_CELL, shape.beyond[a]);
  if (ORDER > 1 && bounds->has_wall)
    EACH (a, DIM) {
      const Ints on_wall =
          (position[a] == bounds->wall[a][0]) | (position[a] == bounds->wall[a][1]);
      EACH (k, ORDER) {
        const Ints covered = on_wall & (first[a] + k < position[a] >> (int)FRACTION_BITS);
        shape.beyond[a][k + 1] *= lane_to_reals(~on_wall & 1);
        shape.beyond[a][k + 1] += lane_to_reals(covered & 1);
      }
    }
  return shape;
}

KERNEL_INLINE Ints charge_beyond(Reals charge, const Shape *shape, int point) {
  EACH (a, DIM)
    if (point_place(point, a)) charge *= shape->beyond[a][point_place(point, a)];
  return lane_round(charge);
}

// Amounts beyond each point, and their differences along the first one, two and three axes.
typedef struct {
  Ints level[DIM + 1][POINTS];
} Amounts;

// Takes the amount of component c beyond a point, and adds the nodes' own shares to the sums as
// patches fill. Points must come last to first, which keeps few values alive. A current `along` an
// axis crosses the face below the point, and is not differenced along it.
KERNEL_INLINE void amounts_add(Amounts *amounts, Ints patch[4], TileSums *sums, int c, int along,
                               Ints index, int point, Ints beyond) {
  int offset = 0;
  bool fills_patch = true;
  amounts->level[0][point] = beyond;
  EACH (a, DIM) {
    const int place = point_place(point, a);
    if (a != along && place < ORDER) beyond -= amounts->level[a][point + POINT_STRIDE(a)];
    amounts->level[a + 1][point] = beyond;
    offset += (place - (a == along)) * SUMS_STRIDE(a);
    EACH (k, 2) fills_patch &= a != patch_axis(c, k) || place == 0;
  }
  if (!fills_patch) return;
  EACH (node, patch_size(c)) {
    int other = point;
    EACH (k, 2) other += (node >> k & 1) * patch_nodes_per_bit(k) * POINT_STRIDE(patch_axis(c, k));
    patch[patch_start(c) + node] = amounts->level[DIM][other];
  }
  sums_add(sums, c, index, offset, patch);
}

// Shares an amount out among the nodes of component c.
KERNEL_INLINE void deposit_at(TileSums *sums, int c, Reals amount, const Ints position[DIM],
                              const Bounds *bounds) {
  Ints first[DIM];
  EACH (a, DIM) first[a] = shape_first(position[a]);
  const Shape shape = shape_at(position, first, bounds);
  const Ints index = sums_index(first);
  Amounts amounts;
  Ints patch[4];
  EACH_POINT (point)
    amounts_add(&amounts, patch, sums, c, NO_AXIS, index, point,
                charge_beyond(amount, &shape, point));
}

// Esirkepov's (2001) part of an axis in the change of the charge beyond a point: the change of its
// own share, times the mean over the move of the product of the others.
KERNEL_INLINE Ints esirkepov_flux(Reals charge, const Shape *middle, const Shape *change, int point,
                                  int axis) {
  Reals mean = lane_reals(1), last_change = mean;
  int factors = 0;
  EACH (a, DIM) {
    const int k = point_place(point, a);
    if (a == axis || k == 0) continue;
    const Reals covariance = last_change * change->beyond[a][k] * (real)(1.0 / 12);
    mean = factors++ ? lane_fma(mean, middle->beyond[a][k], covariance) : middle->beyond[a][k];
    last_change = change->beyond[a][k];
  }
  return lane_round(charge * change->beyond[axis][point_place(point, axis)] * mean);
}

// The current of a straight move over which the particle covers the same nodes. Of the axes that
// carry charge beyond a point, the last takes what rounding leaves over.
KERNEL_INLINE void deposit_segment(TileSums *sums, Reals charge, const Ints first[DIM],
                                   const Ints from[DIM], const Ints to[DIM], const Bounds *bounds) {
  const Shape start = shape_at(from, first, bounds), end = shape_at(to, first, bounds);
  Shape middle, change;
  EACH (a, DIM)
    EACH (k, NODES) {
      change.beyond[a][k] = end.beyond[a][k] - start.beyond[a][k];
      middle.beyond[a][k] = lane_fma(lane_reals(0.5), change.beyond[a][k], start.beyond[a][k]);
    }

  const Ints index = sums_index(first);
  Amounts fluxes[DIM];
  Ints patch[4];
  EACH_POINT (point) {
    Ints left_over = charge_beyond(charge, &end, point) - charge_beyond(charge, &start, point);
    EACH (a, DIM) {
      if (point_place(point, a) == 0) continue;
      const bool last = point < NODES * POINT_STRIDE(a);
      const Ints flux = last ? left_over : esirkepov_flux(charge, &middle, &change, point, a);
      left_over -= flux;
      amounts_add(&fluxes[a], patch, sums, a, a, index, point, flux);
    }
  }
}

KERNEL_INLINE Ints halfway(Ints from, Ints to) { return from + ((to - from) >> 1); }

// The second parts of the moves that change nodes. Few do, so they are packed into full lanes.
typedef struct {
  Ints from[DIM][GROUPS + (LANES > 1)], to[DIM][GROUPS + (LANES > 1)];
  int count;
} Crossings;

// The current along the grid's axes. A move is split where the particle's nodes change, as in the
// zigzag scheme of Umeda et al. (2003), and its second part is left in `crossings`.
KERNEL_INLINE void deposit_move(TileSums *sums, Crossings *crossings, Reals charge,
                                const Ints from[DIM], const Ints to[DIM], const Bounds *bounds) {
  Ints first[DIM], relay[DIM], crosses = lane_ints(0);
  EACH (a, DIM) {
    const Ints next = shape_first(to[a]);
    first[a] = shape_first(from[a]);
    relay[a] = lane_select(next == first[a], halfway(from[a], to[a]),
                           lane_max(next, first[a]) * (int)ONE_CELL + (int)SHAPE_LAG);
    crosses |= next != first[a];
  }
  const int count = crossings->count;
  EACH (a, DIM) {
    relay[a] = lane_select(crosses, relay[a], to[a]);
    lane_append(crossings->from[a], count, crosses, relay[a]);
    crossings->count = lane_append(crossings->to[a], count, crosses, to[a]);
  }
  deposit_segment(sums, charge, first, from, relay, bounds);
}

KERNEL_INLINE void deposit_crossings(TileSums *sums, const Crossings *crossings, real charge,
                                     const Bounds *bounds) {
  for (int g = 0; g < GROUPS && g * LANES < crossings->count; g++) {
    const Ints present = lanes_before(crossings->count, g * LANES);
    Ints first[DIM], from[DIM], to[DIM];
    EACH (a, DIM) {
      from[a] = lane_select(present, crossings->from[a][g], lane_ints(0));
      to[a] = lane_select(present, crossings->to[a][g], lane_ints(0));
      first[a] = shape_first(to[a]);
    }
    deposit_segment(sums, lane_reals(charge), first, from, to, bounds);
  }
}
