// E and B beyond the walls, for the stencils and shapes that reach there.
#pragma once

#include "backend/kernel.h"
#include "grid/grid.h"

KERNEL_INLINE bool beyond_wall(const Grid *grid, int component, const int cell[3], int axis) {
  return !grid->periodic[axis] &&
         (cell[axis] < 0 || cell[axis] + staggered(component, axis) > grid->cells[axis]);
}

KERNEL_INLINE bool field_is_image(const Grid *grid, int component, const int cell[3]) {
  bool image = false;
  EACH (a, DIM) image |= beyond_wall(grid, component, cell, a);
  return image;
}

// A component at any cell. Beyond a wall it is a mirror image, as in a conductor: even if it lies
// half a cell off the wall, and otherwise odd about the value that the wall holds.
KERNEL_INLINE real field_or_image(const Grid *grid, const real *values, int component,
                                  const int cell[3]) {
  int mirrored[3] = {cell[0], cell[1], cell[2]}, on_wall[3] = {cell[0], cell[1], cell[2]};
  bool odd = false;
  EACH (a, DIM) {
    if (!beyond_wall(grid, component, cell, a)) continue;
    const int half = staggered(component, a), wall = cell[a] < 0 ? 0 : grid->cells[a];
    mirrored[a] = clamp_int(2 * wall - half - cell[a], 0, grid->cells[a] - half);
    on_wall[a] = half ? mirrored[a] : wall;
    odd ^= !half;
  }
  values += component * grid->field.size;
  const real image = values[layout_index(&grid->field, mirrored)];
  return odd ? 2 * values[layout_index(&grid->field, on_wall)] - image : image;
}
