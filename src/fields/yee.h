// The stencils of the Yee grid and the current filter. Differences are per cell, not per length.
#pragma once

#include "backend/kernel.h"
#include "fields/fields.h"

KERNEL_INLINE real *field_at(const Fields *fields, int component, const int cell[3]) {
  const Layout *layout = &fields->grid.field;
  return fields->values + component * layout->size + layout_index(layout, cell);
}

// The difference of a component along an axis, which lies half a cell from the component itself.
KERNEL_INLINE Reals field_difference(const Fields *fields, int component, const int cell[3],
                                     int axis) {
  const int64_t stride = layout_stride(&fields->grid.field, axis);
  const real *below = field_at(fields, component, cell) - (staggered(component, axis) ? stride : 0);
  return lane_load(below + stride) - lane_load(below);
}

// The same in the extended stencil of Blinne et al. (2018): the difference plus a share of its own
// second difference along each axis. Uniform fields thus give exactly zero.
KERNEL_INLINE Reals field_wide_difference(const Fields *fields, int component, const int cell[3],
                                          int axis) {
  const Reals plain = field_difference(fields, component, cell, axis);
  Reals sum = plain;
  EACH (b, DIM) {
    if (fields->stencil[axis][b] == 0) continue;
    Reals second = -2 * plain;
    EACH (side, 2) {
      int beside[3] = {cell[0], cell[1], cell[2]};
      beside[b] += side ? 1 : -1;
      second += field_difference(fields, component, beside, axis);
    }
    sum = lane_fma(lane_reals(fields->stencil[axis][b]), second, sum);
  }
  return sum;
}

// Component c of the curl of `field`, which is FIELD_E or FIELD_B.
KERNEL_INLINE Reals field_curl(const Fields *fields, int field, int c, const int cell[3],
                               bool wide) {
  Reals term[2];
  EACH (k, 2) {
    const int axis = (c + 1 + k) % 3, component = field + (c + 2 - k) % 3;
    term[k] = axis >= DIM ? lane_reals(0)
              : wide      ? field_wide_difference(fields, component, cell, axis)
                          : field_difference(fields, component, cell, axis);
  }
  return term[0] - term[1];
}

// The terms of the divergence from `first_axis` on: at the node for E, at the centre for B.
KERNEL_INLINE Reals field_divergence(const Fields *fields, int field, const int cell[3],
                                     int first_axis) {
  Reals divergence = lane_reals(0);
  EACH (a, DIM)
    if (a >= first_axis) divergence += field_difference(fields, field + a, cell, a);
  return divergence;
}

// Whether a cell's Ex lies in a wall along x, which holds it.
KERNEL_INLINE bool on_side_wall(const Grid *grid, const int cell[3]) {
  bool on_wall = false;
  EACH (a, DIM) on_wall |= a > 0 && cell[a] == 0 && !grid->periodic[a];
  return on_wall;
}

// Half of what one matching layer damps a component by in a step, at places along its axis.
KERNEL_INLINE Reals layer_damping(const FieldWalls *walls, int component, int axis, int side,
                                  Ints place) {
  const Ints beyond =
      2 * (place - walls->layer_start[axis][side]) + (int)staggered(component, axis);
  const Reals depth = lane_to_reals(lane_max(side ? beyond : -beyond, lane_ints(0)));
  return walls->strength[axis][side] * depth * depth;
}

KERNEL_INLINE int64_t current_index(const Fields *fields, int component, const int cell[3]) {
  return component * fields->grid.current.size + layout_index(&fields->grid.current, cell);
}

// Filters `count` components along an axis, at `run` cells in a row along it. Their stencils slide
// outwards together, so that each value is loaded once.
KERNEL_INLINE void filter_run(const Fields *fields, const real *first, int axis, int count, int run,
                              Reals sum[][3]) {
  const Filter *filter = &fields->filter;
  const int64_t size = fields->grid.current.size, stride = fields->grid.current.stride[axis];
  Reals below[FILTER_RUN][3], above[FILTER_RUN][3];
  EACH (r, run)
    EACH (c, count) {
      below[r][c] = above[r][c] = lane_load(first + c * size + r * stride);
      sum[r][c] = filter->weight[0] * above[r][c];
    }
  for (int k = 1; k <= filter->passes; k++)
    EACH (c, count) {
      EACH (r, run - 1)
        below[run - 1 - r][c] = below[run - 2 - r][c], above[r][c] = above[r + 1][c];
      below[0][c] = lane_load(first + c * size - k * stride);
      above[run - 1][c] = lane_load(first + c * size + (run - 1 + k) * stride);
      EACH (r, run)
        sum[r][c] = lane_fma(lane_reals(filter->weight[k]), below[r][c] + above[r][c], sum[r][c]);
    }
}

// Components of the sums, fully filtered, at a run of cells along the last axis. That axis is
// filtered here, as it is used, which saves a trip through memory.
KERNEL_INLINE void filtered_sums(const Fields *fields, int first, int count, const int cell[3],
                                 int run, Reals sum[][3]) {
  const real *smooth = fields->smooth[1] + current_index(fields, first, cell);
  if (DIM > 1)
    filter_run(fields, smooth, DIM - 1, count, run, sum);
  else
    EACH (c, count) sum[0][c] = lane_load(smooth + c * fields->grid.current.size);
}

KERNEL_INLINE Reals filtered_sum(const Fields *fields, int component, const int cell[3]) {
  Reals sum[1][3];
  filtered_sums(fields, component, 1, cell, 1, sum);
  return sum[0][0];
}

// What a component must be at the start, given what it would be if there were no walls.
KERNEL_INLINE real field_with_walls(const Fields *fields, int component, const int cell[3],
                                    real value) {
  const FieldWalls *walls = &fields->walls;
  if (walls->strength[0][1] > 0 && cell[0] >= walls->end) value = walls->upstream[component];
  bool grounded = false;
  EACH (a, DIM) {
    const bool tangential_e = component < FIELD_B && component != a;
    const bool on_wall = cell[a] == 0 || cell[a] == fields->grid.cells[a];
    if (fields->grid.periodic[a] || !tangential_e || !on_wall) continue;
    grounded = grounded || walls->conductor[a][cell[a] != 0];
    value = walls->upstream[component];
  }
  return grounded ? 0 : value;
}
