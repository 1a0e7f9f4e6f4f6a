#include "fields/fields.h"

#include "fields/drive.h"

// A wave that crosses a matching layer and comes back is damped by exp(-2 LAYER_OPACITY).
static const double LAYER_OPACITY = 4;

// Sums have room for a net current of this many times the upstream density moving at c.
static const double CURRENT_HEADROOM = 32;

double charge_quanta(const Deck *deck) {
  double largest = 0;
  for (int s = 0; s < deck->species_count; s++)
    largest = fmax(largest, fabs(deck->species[s].charge) * deck->species[s].weight);
  const double crowd =
      deck_densest_ppc(deck) + 8; // a few more, since sparse plasma fluctuates most
  return exp2(floor(log2(CURRENT_SUM_LIMIT / (CURRENT_HEADROOM * crowd)))) / largest;
}

static Filter binomial_filter(int passes) {
  Filter filter = {.passes = passes};
  double weight = pow(0.25, passes);
  for (int k = passes; k >= 0; k--) {
    filter.weight[k] = (real)weight;
    weight *= (double)(passes + k) / (passes - k + 1);
  }
  return filter;
}

static FieldWalls make_walls(const Deck *deck, int ghosts) {
  const Setup setup = deck_setup(deck);
  const Field upstream = upstream_field(&setup);
  FieldWalls walls = {0};
  for (int a = 0; a < 3; a++) {
    walls.upstream[FIELD_E + a] = (real)upstream.E[a];
    walls.upstream[FIELD_B + a] = (real)upstream.B[a];
    for (int side = 0; side < 2; side++) {
      const int cells = (int)deck->match_cells[a][side];
      walls.conductor[a][side] = deck->field_boundary[a][side] == FIELD_CONDUCTOR;
      walls.layer_start[a][side] = side ? (int)deck->resolution[a] - cells : cells;
      if (cells == 0) continue;
      // The rate rises as the square of the depth; its integral over the layer is the opacity.
      const double deepest = 3 * LAYER_OPACITY / cells * deck->dt / deck->dx;
      walls.strength[a][side] = (real)(0.5 * deepest / (4.0 * cells * cells));
    }
    const bool periodic = deck->field_boundary[a][0] == FIELD_PERIODIC;
    walls.clear.lo[a] = periodic ? -ghosts : max_int(walls.layer_start[a][0], 1);
    walls.clear.hi[a] = walls.layer_start[a][1] + (periodic ? ghosts : 0);
  }
  return walls;
}

void fields_create(Fields *fields, Memory *memory, const Deck *deck, const Grid *grid,
                   Tally *tally) {
  const double quanta = charge_quanta(deck);
  const double coupling = deck->larmor0 / (deck->skindepth0 * deck->skindepth0);
  *fields = (Fields){
      .grid = *grid,
      .walls = make_walls(deck, grid_field_ghosts(grid)),
      .filter = binomial_filter((int)deck->filter_passes),
      .courant = (real)(deck->light_correction * deck->dt / deck->dx),
      .field_per_quantum = deck->ppc0 > 0 ? (real)(coupling * deck->dx / (quanta * deck->ppc0)) : 0,
      .quanta_per_q0 = quanta,
      .tally = tally,
  };
  for (int k = 0; k < 9; k++) fields->stencil[k / 3][k % 3] = (real)deck->stencil[k / 3][k % 3];
  const int64_t values = FIELD_COMPONENTS * grid->field.size, currents = 3 * grid->current.size;
  fields->values = memory_take(memory, PURPOSE_FIELDS, SPACE_DEVICE, values, sizeof(real));
  fields->sums = memory_take(memory, PURPOSE_FIELDS, SPACE_DEVICE, currents, sizeof(int));
  const int64_t overrun = grid->dim > 1 ? FILTER_RUN * grid->current.stride[grid->dim - 1] : 0;
  const int stages = grid->dim == 3 && deck->filter_passes > 0 ? 2 : 1;
  for (int k = 0; k < stages; k++)
    fields->smooth[k] =
        memory_take(memory, PURPOSE_FIELDS, SPACE_DEVICE, currents + overrun, sizeof(real));
  fields->smooth[1] = fields->smooth[stages - 1];
}

void fields_place_layer(Fields *fields, Front front) {
  fields->walls.end = front.layer_end;
  if (fields->grid.periodic[0]) return;
  fields->walls.layer_start[0][1] = fields->walls.clear.hi[0] = front.layer_start;
}

void fields_follow_front(Fields *fields, Front front) {
  const int ghosts = grid_field_ghosts(&fields->grid);
  Box plane = fields_update_box(fields, ghosts, ghosts);
  const int first = max_int(fields->walls.layer_start[0][1], plane.lo[0]);
  const int last = min_int(front.layer_start, plane.hi[0]);
  for (int x = first; x < last; x++) {
    plane.lo[0] = x;
    plane.hi[0] = x + 1;
    rebuild_normal_fields(fields, plane);
  }
  fields_place_layer(fields, front);
}

static Box runs_along(int axis, Box box) {
  if (axis > 0) box.hi[axis] = box.lo[axis] + (int)divide_up(box_size(&box, axis), FILTER_RUN);
  return box;
}

void fields_filter(Fields *fields) {
  const int dim = fields->grid.dim, passes = fields->filter.passes;
  Box box = fields_driven_box(fields);
  for (int a = 1; a < dim; a++) box.lo[a] -= passes, box.hi[a] += passes;
  filter_along_x(fields, box);
  if (dim < 3 || passes == 0) return;
  box.lo[1] += passes, box.hi[1] -= passes;
  filter_along_y(fields, runs_along(1, box));
}

static void advance_b(Fields *fields, Box box) {
  const Grid *grid = &fields->grid;
  if (!grid->wide_stencil) {
    advance_b_half(fields, box);
    return;
  }
  for (int a = 0; a < grid->dim; a++) {
    Box below = box_grow(box, grid->dim, 1, 2), above = below;
    below.hi[a] = 0, above.lo[a] = grid->cells[a];
    if (!grid->periodic[a]) mirror_e(fields, below), mirror_e(fields, above);
  }
  advance_b_half_wide(fields, box);
}

void fields_advance(Fields *fields, const Drive *drive) {
  const int wide = grid_driven_ghosts(&fields->grid) + 1, narrow = grid_shape_reach(&fields->grid);
  const Box first = fields_update_box(fields, wide, wide), driven = fields_driven_box(fields);
  const Box last = fields_update_box(fields, narrow, narrow);
  advance_b(fields, first);
  if (drive) drive_b(drive, fields, first, false);
  if (drive) drive_e(drive, fields, driven, false);
  advance_e(fields, runs_along(fields->grid.dim - 1, driven));
  if (drive) drive_e(drive, fields, driven, true);
  if (drive) drive_b(drive, fields, last, true);
  advance_b(fields, last);
}

void fields_clear_sums(Fields *fields) {
  device_zero(fields->sums, (size_t)(3 * fields->grid.current.size) * sizeof(int));
}

Box fields_storage(const Fields *fields) {
  const Grid *grid = &fields->grid;
  Box box = box_grow(grid->own, grid->dim, grid_field_ghosts(grid), grid_field_ghosts(grid));
  box.hi[0] = box.lo[0] + (int)grid->field.stride[1];
  return box;
}

void fields_move_to(Fields *fields, const Grid *grid) {
  FieldShift shift = {.grid = fields->grid, .old_values = fields->smooth[0]};
  fields->grid = *grid;
  if (grid->own.lo[0] == shift.grid.own.lo[0]) return;

  shift.fields = *fields;
  const int64_t size = grid->field.size;
  for (; shift.component < FIELD_COMPONENTS; shift.component++) {
    device_copy(fields->smooth[0], fields->values + shift.component * size,
                (size_t)size * sizeof(real));
    shift_field(&shift, fields_storage(fields));
  }
}

void fields_move_box(Fields *fields, const Grid *grid, Front front) {
  Grid *old = &fields->grid;
  const int cells = (int)(grid->moved - old->moved);
  old->own.lo[0] -= cells, old->own.hi[0] -= cells;
  old->field.origin[0] -= cells;
  fields_place_layer(fields, front);
  fields_move_to(fields, grid);
}
