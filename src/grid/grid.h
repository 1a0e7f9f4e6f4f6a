// The grid as kernels see it: the whole, this rank's part, and where a cell lies in an array.
#pragma once

#include "base/types.h"

// Rows start on multiples of this many elements, and a cell lies alike against them in every array,
// so that a GPU reads whole cache lines. It also covers what a vector load may overrun.
enum { ROW_ALIGNMENT = 32 };

// An array over a box of cells, x running fastest, one component after another.
typedef struct {
  int origin[3];
  int64_t stride[3];
  int64_t size; // of one component
} Layout;

INLINE int64_t layout_index(const Layout *layout, const int cell[3]) {
  return (cell[0] - layout->origin[0]) + (cell[1] - layout->origin[1]) * layout->stride[1] +
         (cell[2] - layout->origin[2]) * layout->stride[2];
}

INLINE int64_t layout_stride(const Layout *layout, int axis) {
  return axis == 0 ? 1 : layout->stride[axis];
}

typedef struct {
  int dim;
  int cells[3];
  bool periodic[3];
  int shape_order;
  bool wide_stencil; // whether Faraday's law reaches one cell further than Yee's
  int64_t moved;     // cells along x that the box has followed the shock
  Box own;
  Layout field;   // of E and B
  Layout current; // of the arrays that carry the filter's wider halo
} Grid;

// Components of the field array.
enum { FIELD_E = 0, FIELD_B = 3, FIELD_COMPONENTS = 6 };

// Whether a component sits half a cell from the node along an axis. J sits where E does.
INLINE bool staggered(int component, int axis) {
  return (component % 3 == axis) == (component < FIELD_B);
}

// A particle feels the fields this many cells from its own. Its current reaches as far below, and
// one more above.
#define SHAPE_REACH(order) ((order) > 1 ? 2 : 1)
INLINE int grid_shape_reach(const Grid *grid) { return SHAPE_REACH(grid->shape_order); }

// A step updates the ghost cells of E and B too, each stage less far than the last, so that a
// single exchange serves the three stages and the next gather. The current drives E in this many
// ghosts below, and one more above.
INLINE int grid_driven_ghosts(const Grid *grid) {
  return grid_shape_reach(grid) + grid->wide_stencil;
}
INLINE int grid_field_ghosts(const Grid *grid) {
  return grid_driven_ghosts(grid) + grid->wide_stencil + 2;
}

// The part of a box that lies within the walls.
INLINE Box grid_within_walls(const Grid *grid, Box box) {
  EACH (a, 3) {
    if (grid->periodic[a]) continue;
    box.lo[a] = max_int(box.lo[a], 0);
    box.hi[a] = min_int(box.hi[a], grid->cells[a]);
  }
  return box;
}

// A cell's number in the whole grid, the same on any decomposition.
INLINE uint64_t grid_cell_number(const Grid *grid, const int cell[3]) {
  return ((uint64_t)cell[2] * (uint64_t)grid->cells[1] + (uint64_t)cell[1]) *
             (uint64_t)grid->cells[0] +
         (uint64_t)cell[0];
}

// The same for a cell that stays behind as the box moves, so that no number ever comes again.
INLINE uint64_t grid_fixed_cell_number(const Grid *grid, const int cell[3]) {
  const int64_t x = cell[0] + grid->moved, laps = x / grid->cells[0];
  const int in_lap[3] = {(int)(x - laps * grid->cells[0]), cell[1], cell[2]};
  return grid_cell_number(grid, in_lap) +
         (uint64_t)(laps * grid->cells[0] * grid->cells[1] * grid->cells[2]);
}

// A number for the `ordinal`-th of something along x in a cell's row, whatever the box's length.
INLINE uint64_t grid_place_number(const Grid *grid, int64_t ordinal, const int cell[3]) {
  return (uint64_t)((ordinal * grid->cells[2] + cell[2]) * grid->cells[1] + cell[1]);
}
