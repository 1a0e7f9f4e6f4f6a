// The fields at a particle.
#pragma once

#include "particles/pages.h"

// A tile's copy of E and B reaches one cell beyond it on each side.
#define CACHE_CELLS(axis) ((axis) < DIM ? TILE(axis) + 2 : 1)
#define CACHE_STRIDE(axis) ((axis) == 0 ? 1 : CACHE_CELLS(0) * ((axis) == 1 ? 1 : CACHE_CELLS(1)))
enum { CACHE_SIZE = CACHE_CELLS(0) * CACHE_CELLS(1) * CACHE_CELLS(2) };

typedef struct {
  real value[FIELD_COMPONENTS][CACHE_SIZE + LANES - 1]; // whole vectors overrun the last row
} FieldCache;

// Half a cell beyond a wall, puts the mirror image of the components that lie there. All are even.
KERNEL_INLINE void cache_mirror(FieldCache *cache, const Grid *grid, const int corner[3]) {
  EACH (a, DIM)
    EACH (side, 2) {
      const int beyond = (side ? grid->cells[a] : -1) - corner[a] + 1;
      if (grid->periodic[a] || beyond < 0 || beyond >= CACHE_CELLS(a)) continue;
      TEAM_EACH (i, CACHE_SIZE / CACHE_CELLS(a)) {
        const int index =
            i % CACHE_STRIDE(a) + (i / CACHE_STRIDE(a) * CACHE_CELLS(a) + beyond) * CACHE_STRIDE(a);
        EACH (c, FIELD_COMPONENTS)
          if (staggered(c, a))
            cache->value[c][index] = cache->value[c][index + (side ? -1 : 1) * CACHE_STRIDE(a)];
      }
      team_sync();
    }
}

// Ends with the team in step.
KERNEL_INLINE void cache_fill(FieldCache *cache, const Grid *grid, const real *field_values,
                              const int corner[3]) {
  const Box known = box_grow(grid->own, DIM, 1, 1), part = around_tile(&known, corner, 1);
  TEAM_EACH_3D (place, part, CACHE_CELLS(0), CACHE_CELLS(1), CACHE_CELLS(2)) {
    const real *first = field_values + index_around_tile(&grid->field, corner, place);
    const int index = place[0] + place[1] * CACHE_STRIDE(1) + place[2] * CACHE_STRIDE(2);
    EACH (c, FIELD_COMPONENTS)
      lane_store(&cache->value[c][index], lane_load(first + c * grid->field.size), LANES);
  }
  team_sync();
  cache_mirror(cache, grid, corner);
}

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

// The same for a single particle of the tile that starts at `corner`.
KERNEL_INLINE void gather_at(const FieldCache *cache, const Particle *particle, const int corner[3],
                             real field[FIELD_COMPONENTS]) {
  Ints position[DIM];
  Reals lanes[FIELD_COMPONENTS];
  EACH (a, DIM)
    position[a] = lane_ints((particle->cell[a] - corner[a]) * ONE_CELL + particle->fraction[a]);
  gather_fields(cache, position, lanes);
  EACH (c, FIELD_COMPONENTS) lane_store(&field[c], lanes[c], 1);
}
