#include "fields/image.h"
#include "fields/yee.h"

CELL_KERNEL(filter_along_x, Fields) {
  const int64_t index = current_index(args, 0, cell), size = args->grid.current.size;
  const int *centre = args->sums + index;
  Reals sum[3];
  Ints too_large = lane_ints(0);
  EACH (c, 3) {
    const Ints own = lane_load_ints(centre + c * size);
    too_large |= (own >= (int)CURRENT_SUM_LIMIT) | (own <= -CURRENT_SUM_LIMIT);
    sum[c] = args->filter.weight[0] * lane_to_reals(own);
  }
  for (int k = 1; k <= args->filter.passes; k++)
    EACH (c, 3) {
      const Ints pair =
          lane_load_ints(centre + c * size - k) + lane_load_ints(centre + c * size + k);
      sum[c] = lane_fma(lane_reals(args->filter.weight[k]), lane_to_reals(pair), sum[c]);
    }
  EACH (c, 3) lane_store(args->smooth[0] + index + c * size, sum[c], lanes);
  if (lane_any(too_large)) atomic_or(&args->tally->faults, FAULT_CURRENT_RANGE);
}

// Finds the first cell of the run that `launched` stands for, and returns how many it has.
KERNEL_INLINE int run_start(const Fields *fields, int axis, const int launched[3], int cell[3]) {
  const Box box = fields_driven_box(fields);
  EACH (a, 3) cell[a] = launched[a];
  if (axis == 0) return 1;
  cell[axis] = box.lo[axis] + (launched[axis] - box.lo[axis]) * FILTER_RUN;
  return box.hi[axis] - cell[axis];
}

CELL_KERNEL(filter_along_y, Fields) {
  Reals sum[FILTER_RUN][3];
  int here[3];
  const int length = run_start(args, 1, cell, here);
  filter_run(args, args->smooth[0] + current_index(args, 0, here), 1, 3, FILTER_RUN, sum);
  EACH (r, FILTER_RUN) {
    if (r < length)
      EACH (c, 3) lane_store(args->smooth[1] + current_index(args, c, here), sum[r][c], lanes);
    here[1]++;
  }
}

// The change of a component near a wall. E and B are damped alike, so the layer has the impedance
// of vacuum; the damping is centred in time, so it is stable at any strength.
KERNEL_INLINE Reals change_near_walls(const Fields *fields, int component, const int cell[3],
                                      Reals value, Reals change) {
  const FieldWalls *walls = &fields->walls;
  Reals damping = lane_reals(0), movable = lane_reals(1);
  EACH (a, DIM) {
    if (fields->grid.periodic[a]) continue;
    const Ints place = a == 0 ? cell[0] + lane_numbers() : lane_ints(cell[a]);
    EACH (side, 2) damping += layer_damping(walls, component, a, side, place);
    if (component < FIELD_B && component != a) movable *= lane_to_reals(lane_clamp(place, 0, 1));
  }
  if (component >= FIELD_B) damping *= (real)0.5; // for half a step
  const Reals excess = 2 * (value - walls->upstream[component]) + change;
  return movable * (change - lane_divide(damping, 1 + damping) * excess);
}

KERNEL_INLINE void field_add(const Fields *fields, int field, const int cell[3], int lanes,
                             Reals change[3]) {
  const int last[3] = {cell[0] + lanes - 1, cell[1], cell[2]};
  Reals value[3];
  EACH (c, 3) value[c] = lane_load(field_at(fields, field + c, cell));
  if (!box_contains(&fields->walls.clear, cell) || !box_contains(&fields->walls.clear, last))
    EACH (c, 3) change[c] = change_near_walls(fields, field + c, cell, value[c], change[c]);
  EACH (c, 3) lane_store(field_at(fields, field + c, cell), value[c] + change[c], lanes);
}

KERNEL_INLINE void faraday_half_step(const Fields *fields, const int cell[3], int lanes,
                                     bool wide) {
  Reals change[3];
  EACH (c, 3) change[c] = (real)-0.5 * fields->courant * field_curl(fields, FIELD_E, c, cell, wide);
  field_add(fields, FIELD_B, cell, lanes, change);
}

CELL_KERNEL(advance_b_half, Fields) { faraday_half_step(args, cell, lanes, false); }
CELL_KERNEL(advance_b_half_wide, Fields) { faraday_half_step(args, cell, lanes, true); }

// Fills the cells beyond a wall, but not the wall's own nodes, which others are reading.
CELL_KERNEL(mirror_e, Fields) {
  const Grid *grid = &args->grid;
  for (int l = 0; l < lanes; l++) {
    const int here[3] = {cell[0] + l, cell[1], cell[2]};
    EACH (c, 3)
      if (field_is_image(grid, FIELD_E + c, here))
        *field_at(args, FIELD_E + c, here) = field_or_image(grid, args->values, FIELD_E + c, here);
  }
}

// Ampere's law.
CELL_KERNEL(advance_e, Fields) {
  enum { RUN = DIM > 1 ? FILTER_RUN : 1 };
  Reals current[RUN][3];
  int here[3];
  const int length = run_start(args, DIM - 1, cell, here);
  filtered_sums(args, 0, 3, here, RUN, current);
  EACH (r, RUN) {
    if (r >= length) continue;
    Reals change[3];
    EACH (c, 3)
      change[c] = lane_fma(lane_reals(-args->field_per_quantum), current[r][c],
                           args->courant * field_curl(args, FIELD_B, c, here, false));
    field_add(args, FIELD_E, here, lanes, change);
    here[DIM - 1]++;
  }
}

// Integrates both divergence constraints across the one plane of cells it is launched on.
CELL_KERNEL(rebuild_normal_fields, Fields) {
  const int below[3] = {cell[0] - 1, cell[1], cell[2]}, above[3] = {cell[0] + 1, cell[1], cell[2]};
  const int ghosts = grid_field_ghosts(&args->grid);
  const Box e_cells = fields_update_box(args, ghosts - 1, ghosts);
  const Box b_cells = fields_update_box(args, ghosts, ghosts - 1);

  if (box_contains(&e_cells, cell) && !on_side_wall(&args->grid, cell)) {
    const Reals ex = lane_load(field_at(args, FIELD_E, below));
    lane_store(field_at(args, FIELD_E, cell), ex - field_divergence(args, FIELD_E, cell, 1), lanes);
  }
  if (box_contains(&b_cells, cell)) {
    const Reals bx = lane_load(field_at(args, FIELD_B, cell));
    lane_store(field_at(args, FIELD_B, above), bx - field_divergence(args, FIELD_B, cell, 1),
               lanes);
  }
}

CELL_KERNEL(shift_field, FieldShift) {
  const Fields *fields = &args->fields;
  const int ghosts = grid_field_ghosts(&args->grid);
  const Box kept = box_grow(args->grid.own, DIM, ghosts, ghosts);
  for (int l = 0; l < lanes; l++) {
    const int here[3] = {cell[0] + l, cell[1], cell[2]};
    *field_at(fields, args->component, here) =
        box_contains(&kept, here) ? args->old_values[layout_index(&args->grid.field, here)]
                                  : field_with_walls(fields, args->component, here,
                                                     fields->walls.upstream[args->component]);
  }
}
