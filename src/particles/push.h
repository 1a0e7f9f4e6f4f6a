// The fields at a particle, and what they do to its momentum.
#pragma once

#include "particles/pages.h"

// A tile's copy of E and B reaches one cell beyond it on each side.
#define CACHE_CELLS(axis) ((axis) < DIM ? TILE(axis) + 2 : 1)
#define CACHE_STRIDE(axis) ((axis) == 0 ? 1 : CACHE_CELLS(0) * ((axis) == 1 ? 1 : CACHE_CELLS(1)))
enum { CACHE_SIZE = CACHE_CELLS(0) * CACHE_CELLS(1) * CACHE_CELLS(2) };

typedef struct {
  real value[FIELD_COMPONENTS][CACHE_SIZE + LANES - 1]; // whole vectors overrun the last row
} FieldCache;

KERNEL_INLINE Reals cell_fraction(Ints fixed) {
  return lane_to_reals(fixed) * (real)(1.0 / ONE_CELL);
}

KERNEL_INLINE Reals lerp(Reals from, Reals to, Reals weight) {
  return lane_fma(weight, to - from, from);
}

// Interpolates each component linearly, straight from its staggered points.
KERNEL_INLINE void gather_fields(const FieldCache *cache, const Ints position[DIM],
                                 Reals field[FIELD_COMPONENTS]) {
  Ints offset[DIM][2]; // [axis][whether staggered]
  Reals weight[DIM][2];
  EACH (a, DIM)
    EACH (half, 2) {
      const Ints shifted = position[a] + (half ? ONE_CELL / 2 : (int)ONE_CELL);
      offset[a][half] = (shifted >> (int)FRACTION_BITS) * CACHE_STRIDE(a);
      weight[a][half] = cell_fraction(shifted & (ONE_CELL - 1));
    }

  EACH (c, FIELD_COMPONENTS) {
    Ints index = offset[0][staggered(c, 0)];
    EACH (a, DIM - 1) index += offset[a + 1][staggered(c, a + 1)];
    Reals rows[1 << (DIM - 1)];
    EACH (row, 1 << (DIM - 1)) {
      const real *first =
          cache->value[c] + (row & 1) * CACHE_STRIDE(1) + (row >> 1) * CACHE_STRIDE(2);
      Reals pair[2];
      lane_gather_pair(first, index, pair);
      rows[row] = lerp(pair[0], pair[1], weight[0][staggered(c, 0)]);
    }
    EACH (a, DIM - 1)
      EACH (row, 1 << (DIM - 2 - a))
        rows[row] = lerp(rows[2 * row], rows[2 * row + 1], weight[a + 1][staggered(c, a + 1)]);
    field[c] = rows[0];
  }
}

KERNEL_INLINE Reals one_plus_square(const Reals v[3]) {
  return lane_fma(v[0], v[0], lane_fma(v[1], v[1], lane_fma(v[2], v[2], lane_reals(1))));
}

// The Boris push, with `half_kick` = (q / m) dt / (2 r0). The whole change is added in one go:
// in a drift its electric and magnetic parts cancel, and a heavy ion's u would round each apart.
KERNEL_INLINE void push_boris(Reals u[3], const Reals field[FIELD_COMPONENTS], real half_kick) {
  Reals kick[3], kicked[3], turn[3], turned[3];
  EACH (c, 3) kick[c] = half_kick * field[FIELD_E + c];
  EACH (c, 3) kicked[c] = u[c] + kick[c];
  const Reals turn_per_field = half_kick * lane_rsqrt(one_plus_square(kicked));
  EACH (c, 3) turn[c] = turn_per_field * field[FIELD_B + c];
  EACH (c, 3) turned[c] = kicked[c] + lane_cross(kicked, turn, c);
  const Reals scale = lane_divide(lane_reals(2), one_plus_square(turn));
  EACH (c, 3) u[c] += lane_fma(scale, lane_cross(turned, turn, c), kick[c] + kick[c]);
}
