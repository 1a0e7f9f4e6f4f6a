// The fields at a particle.
#pragma once

#include "fields/image.h"
#include "particles/shape.h"

// The linear shape reads patches of 2 x 2 values across x and y, and other shapes rows along x.
enum { SQUARES = ORDER == 1 && DIM > 1, COPIES = SQUARES ? SQUARE_COPIES : 1 };

// A tile's copy of E and B reaches as far beyond it as its particles do.
#define CACHE_CELLS(axis) ((axis) < DIM ? TILE(axis) + 2 * REACH : 1)
#define CACHE_STRIDE(axis) ((axis) == 0 ? 1 : CACHE_CELLS(0) * ((axis) == 1 ? 1 : CACHE_CELLS(1)))
enum {
  CACHE_SIZE = CACHE_CELLS(0) * CACHE_CELLS(1) * CACHE_CELLS(2),
  CACHE_OVERRUN = LANES == 1 ? 0 : LANES, // of whole vectors past the last row
};

typedef struct {
  real value[FIELD_COMPONENTS][COPIES * (CACHE_SIZE + CACHE_OVERRUN)];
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
      EACH (c, FIELD_COMPONENTS) {
        const real value = field_or_image(grid, field_values, c, cell);
        EACH (copy, COPIES)
          if (place[1] >= copy)
            cache->value[c][COPIES * (index - copy * CACHE_STRIDE(1)) + copy] = value;
      }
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
    EACH (c, FIELD_COMPONENTS) {
      const real *values = first + c * grid->field.size;
      if (LANES > 1) lane_prefetch(values + rows_ahead(&grid->field), 1);
      patch_table_fill(&cache->value[c][COPIES * index], values, grid->field.stride[1], COPIES);
    }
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

// Part k of the patches at `index`, interpolated along the axes that a patch does not span.
KERNEL_INLINE Reals interpolate_patches(const real *table, Ints index, int k,
                                        const Reals beyond_y[NODES], const Reals beyond_z[NODES]) {
  enum { ROWS = DIM > 1 && !SQUARES ? NODES : 1, LAYERS = DIM == 3 ? NODES : 1 };
  Reals along_y[NODES], along_z[NODES], rows[NODES], layers[NODES];
  EACH (n, ORDER) {
    if (ROWS > 1) along_y[n + 1] = patch_weight(beyond_y[n + 1], k);
    if (LAYERS > 1) along_z[n + 1] = patch_weight(beyond_z[n + 1], k);
  }
  EACH (z, LAYERS) {
    EACH (y, ROWS) {
      const real *first = table + COPIES * (y * CACHE_STRIDE(1) + z * CACHE_STRIDE(2));
      rows[y] = patch_part(first, index, k, SQUARES ? CACHE_STRIDE(1) : 0);
    }
    layers[z] = ROWS > 1 ? interpolate(rows, along_y) : rows[0];
  }
  return LAYERS > 1 ? interpolate(layers, along_z) : layers[0];
}

// Where particles lie among the staggered points.
typedef struct {
  Ints index[FIELD_COMPONENTS]; // in the cache, of the first point of each
  Reals beyond[3][2][NODES];    // [axis][whether staggered], but for the first, which is 1
} Stencil;

KERNEL_INLINE void stencil_find(Stencil *stencil, const Ints position[DIM]) {
  Ints offset[DIM][2];
  EACH (a, DIM)
    EACH (half, 2) {
      const Ints shifted = position[a] + (REACH * ONE_CELL - half * (ONE_CELL / 2));
      offset[a][half] = shape_first(shifted) * CACHE_STRIDE(a);
      Reals beyond[NODES];
      shape_shares((shifted - (int)SHAPE_LAG) & (ONE_CELL - 1), beyond);
      EACH (k, ORDER) stencil->beyond[a][half][k + 1] = beyond[k + 1];
    }
  EACH (c, FIELD_COMPONENTS) {
    stencil->index[c] = offset[0][staggered(c, 0)];
    EACH (a, DIM - 1) stencil->index[c] += offset[a + 1][staggered(c, a + 1)];
  }
}

// Interpolates each component with the particle's shape, straight from its staggered points.
KERNEL_INLINE void gather_fields(const FieldCache *cache, const Stencil *stencil,
                                 Reals field[FIELD_COMPONENTS]) {
  EACH (c, FIELD_COMPONENTS) {
    const Reals *beyond_y = stencil->beyond[1][staggered(c, 1)],
                *beyond_z = stencil->beyond[2][staggered(c, 2)];
    Reals patch[4];
    EACH (k, 4)
      patch[k] = interpolate_patches(cache->value[c], stencil->index[c], k, beyond_y, beyond_z);
    patch_sort(patch);
    if (SQUARES)
      EACH (x, 2) patch[x] = interpolate(&patch[2 * x], beyond_y);
    field[c] = interpolate(patch, stencil->beyond[0][staggered(c, 0)]);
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
  Stencil stencil;
  stencil_find(&stencil, position);
  gather_fields(cache, &stencil, lanes);
  EACH (c, FIELD_COMPONENTS) lane_store(&field[c], lanes[c], 1);
}
