// The fields at a particle.
#pragma once

#include "fields/image.h"
#include "particles/shape.h"

// A tile's copy of E and B reaches as far beyond it as its particles do.
#define CACHE_CELLS(axis) ((axis) < DIM ? TILE(axis) + 2 * REACH : 1)
#define CACHE_STRIDE(axis) ((axis) == 0 ? 1 : CACHE_CELLS(0) * ((axis) == 1 ? 1 : CACHE_CELLS(1)))
enum { CACHE_SIZE = CACHE_CELLS(0) * CACHE_CELLS(1) * CACHE_CELLS(2) };

typedef struct {
  real value[FIELD_COMPONENTS][CACHE_SIZE + LANES - 1]; // whole vectors overrun the last row
} FieldCache;

// Replaces what the `part` of the cache holds of cells outside the walls.
KERNEL_INLINE void cache_mirror(FieldCache *cache, const Grid *grid, const real *field_values,
                                const int corner[3], const Box *part) {
  const Box within = grid_within_walls(grid, box_grow(grid->own, DIM, REACH, REACH));
  const Box inside = around_tile(&within, corner, REACH);
  bool all_inside = true;
  EACH (a, DIM) all_inside &= inside.lo[a] == part->lo[a] && inside.hi[a] == part->hi[a];
  if (all_inside) return;
  TEAM_EACH (index, CACHE_SIZE) {
    int place[3], cell[3];
    EACH (a, 3) place[a] = index / CACHE_STRIDE(a) % CACHE_CELLS(a);
    EACH (a, 3) cell[a] = a < DIM ? corner[a] - REACH + place[a] : 0;
    if (box_contains(part, place) && !box_contains(&inside, place))
      EACH (c, FIELD_COMPONENTS)
        cache->value[c][index] = field_or_image(grid, field_values, c, cell);
  }
  team_sync();
}

// Ends with the team in step.
KERNEL_INLINE void cache_fill(FieldCache *cache, const Grid *grid, const real *field_values,
                              const int corner[3]) {
  const Box known = box_grow(grid->own, DIM, REACH, REACH);
  const Box part = around_tile(&known, corner, REACH);
  TEAM_EACH_3D (place, part, CACHE_CELLS(0), CACHE_CELLS(1), CACHE_CELLS(2)) {
    const real *first = field_values + index_around_tile(&grid->field, corner, place);
    const int index = place[0] + place[1] * CACHE_STRIDE(1) + place[2] * CACHE_STRIDE(2);
    EACH (c, FIELD_COMPONENTS)
      lane_store(&cache->value[c][index], lane_load(first + c * grid->field.size), LANES);
  }
  team_sync();
  cache_mirror(cache, grid, field_values, corner, &part);
}

// Summed by differences, so that a uniform field is felt exactly.
KERNEL_INLINE Reals interpolate(const Reals *value, const Reals beyond[NODES]) {
  Reals sum = value[0];
  EACH (k, ORDER) sum = lane_fma(beyond[k + 1], value[k + 1] - value[k], sum);
  return sum;
}

// Interpolates each component with the particle's shape, straight from its staggered points.
KERNEL_INLINE void gather_fields(const FieldCache *cache, const Ints position[DIM],
                                 Reals field[FIELD_COMPONENTS]) {
  enum { ROWS = DIM == 1 ? 1 : DIM == 2 ? NODES : NODES * NODES };
  Ints offset[DIM][2]; // [axis][whether staggered]
  Reals beyond[3][2][NODES];
  EACH (a, DIM)
    EACH (half, 2) {
      const Ints shifted = position[a] + (REACH * ONE_CELL - half * (ONE_CELL / 2));
      offset[a][half] = shape_first(shifted) * CACHE_STRIDE(a);
      shape_shares((shifted - (int)SHAPE_LAG) & (ONE_CELL - 1), beyond[a][half]);
    }

  EACH (c, FIELD_COMPONENTS) {
    Ints index = offset[0][staggered(c, 0)];
    EACH (a, DIM - 1) index += offset[a + 1][staggered(c, a + 1)];
    Reals rows[ROWS];
    EACH (row, ROWS) {
      const real *first =
          cache->value[c] + row % NODES * CACHE_STRIDE(1) + row / NODES * CACHE_STRIDE(2);
      Reals value[NODES];
      lane_gather_pair(first, index, value);
      if (ORDER > 1) lane_gather_pair(first + ORDER - 1, index, value + ORDER - 1);
      rows[row] = interpolate(value, beyond[0][staggered(c, 0)]);
    }
    EACH (plane, ROWS / NODES)
      rows[plane] = interpolate(&rows[NODES * plane], beyond[1][staggered(c, 1)]);
    if (DIM == 3) rows[0] = interpolate(rows, beyond[2][staggered(c, 2)]);
    field[c] = rows[0];
    if (ORDER > 1) lane_finish(&field[c]);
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
