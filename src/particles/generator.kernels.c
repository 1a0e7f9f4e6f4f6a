// Compiled once for each generator, whose functions it inlines.
#include "generator/kernel.h"

#include "base/tally_kernel.h"
#include "fields/yee.h"
#include "particles/generated_plasma.h"
#include "particles/injector_kernels.h"
#include "particles/pages.h"
#include "particles/sample.h"

// Where a component of a cell lies.
KERNEL_INLINE void component_place(const Recipe *recipe, const Grid *grid, int component,
                                   const int cell[3], double x[3]) {
  EACH (a, 3)
    x[a] = a < DIM ? place_along(&recipe->setup, grid, recipe->dx, a, cell[a],
                                 0.5 * staggered(component, a))
                   : 0;
}

KERNEL_INLINE double component_of(Field field, int component) {
  return component < FIELD_B ? field.E[component % 3] : field.B[component % 3];
}

// The wave of fields/drive.h.
KERNEL_INLINE double wave_at(const Setup *setup, int component, const double x[3], double t) {
  return component_of(upstream_field_at(setup, x, t), component) -
         component_of(upstream_field(setup), component);
}

KERNEL_INLINE void check_field(real value, Tally *tally) {
  if (!(fabs((double)value) < INFINITY)) atomic_or(&tally->faults, FAULT_GENERATOR_FIELD);
}

GENERATOR_KERNEL(start_fields, FieldStart) {
  const Fields *fields = &args->fields;
  const Setup *setup = &args->recipe.setup;
  const int64_t cells = box_volume(&args->box);
  LAUNCH_EACH (i, cells) {
    int here[3];
    box_cell(&args->box, i, DIM, here);
    EACH (c, FIELD_COMPONENTS) {
      double x[3];
      component_place(&args->recipe, &args->grid, c, here, x);
      double whole = component_of(initial_field(setup, x), c);
      if (HAS_UPSTREAM_FIELD && drive_side(fields->walls.layer_start[0][1], c, here) == SIDE_LAYER)
        whole -= wave_at(setup, c, x, 0);
      const real value = field_with_walls(fields, c, here, (real)whole);
      *field_at(fields, c, here) = value;
      if (box_contains(&args->grid.own, here)) check_field(value, fields->tally);
    }
  }
}

// Ghosts take the place of the cell that they stand for, so that every rank has the same bits.
GENERATOR_KERNEL(sample_wave, WaveSample) {
  const Drive *drive = &args->drive;
  const int64_t cells = HAS_UPSTREAM_FIELD ? box_volume(&drive->cells) : 0;
  LAUNCH_EACH (i, 2 * cells) {
    const int at_end = i >= cells;
    const double t = (double)(args->step + at_end) * args->recipe.dt;
    int cell[3];
    box_cell(&drive->cells, i - at_end * cells, DIM, cell);
    const int64_t index = layout_index(&drive->layout, cell);
    EACH (a, DIM) {
      const int period = args->grid.cells[a];
      if (a > 0) cell[a] = (cell[a] % period + period) % period;
    }
    EACH (c, FIELD_COMPONENTS) {
      double x[3];
      component_place(&args->recipe, &args->grid, c, cell, x);
      const real wave = (real)wave_at(&args->recipe.setup, c, x, t);
      check_field(wave, args->tally);
      EACH (side, 2)
        drive_wave(drive, at_end, side)[c * drive->layout.size + index] =
            side == drive_side(drive->layer_start, c, cell) ? wave : 0;
    }
  }
}

// What the particles of a cell share.
typedef struct {
  int index; // among those of the launch
  int cell[3];
  uint64_t place;
  int count;
  double first_pick;
  uint32_t first_level;
} CellDraw;

// A fractional count is rounded at random, so that the mean density is right.
KERNEL_INLINE CellDraw draw_cell(const PlasmaLoad *load, int index) {
  CellDraw draw;
  draw.index = index;
  box_cell(&load->box, load->first_cell + index, DIM, draw.cell);
  draw.place = grid_fixed_cell_number(&load->grid, draw.cell);
  double uniform[4];
  Random random = random_stream(load->recipe.seed, DRAW_CELL_COUNT, 0, draw.place, 0);
  random_uniforms(&random, uniform);
  draw.count = (int)(load->per_cell + uniform[0]);
  draw.first_pick = uniform[1];
  draw.first_level = (uint32_t)(uniform[2] * 0x1p32);
  return draw;
}

// The `ordinal`-th particle of each species in a cell, `stride` entries apart. They share a place.
KERNEL_INLINE void create_particles(const PlasmaLoad *load, const CellDraw *draw, int ordinal,
                                    Particle *entry, int64_t stride) {
  const Recipe *recipe = &load->recipe;
  const double pick = (ordinal + draw->first_pick) / draw->count;
  // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): some generators have no use for it
  const Thinning thinning = {(double)load->step * recipe->dt,
                             recipe->density_bound * even_uniform(draw->first_level, ordinal),
                             INFINITY};
  Particle particle = particle_blank(NO_SPECIES);
  double uniform[4], x[3] = {0, 0, 0};
  Random random = random_stream(recipe->seed, DRAW_CELL_PLACE, 0, draw->place, ordinal);
  random_uniforms(&random, uniform);
  EACH (a, DIM) {
    particle.cell[a] = draw->cell[a];
    particle.fraction[a] = (int)(uniform[a] * ONE_CELL);
    x[a] = place_along(&recipe->setup, &load->grid, recipe->dx, a, particle.cell[a], uniform[a]);
  }
  const int64_t along_x = (particle.cell[0] + load->grid.moved) * load->most_per_cell + ordinal;
  const unsigned present = ordinal >= draw->count ? 0
                           : HAS_DENSITY          ? species_at(recipe, &load->store, x, thinning)
                                                  : ~0U;

  for (int s = 0; s < load->store.species_count; s++, entry += stride) {
    if (!(present >> s & 1)) {
      entry->species = NO_SPECIES;
      continue;
    }
    Population gas;
    if (HAS_UPSTREAM_PLASMA && load->step > 0)
      gas = upstream_plasma_at(&recipe->setup, s, x, thinning.time);
    else
      gas = plasma(&recipe->setup, s, x, pick);
    gas = checked_gas(gas, load->store.tally);
    random = random_stream(recipe->seed, DRAW_CELL_MOMENTUM, s, draw->place, ordinal);
    sample_in_volume(&random, &gas, recipe->setup.mass[s], particle.u);
    particle.species = (int16_t)s;
    particle.id = particle_id(s, false, grid_place_number(&load->grid, along_x, particle.cell));
    *entry = particle;
  }
}

GENERATOR_KERNEL(load_plasma, PlasmaLoad) {
  const Store *store = &args->store;
  const int64_t entries = args->cell_count * args->most_per_cell;
  if (team.index == 0 && team_leader()) *store->transit.count = (int)entries * store->species_count;

  CellDraw draw = {-1, {0, 0, 0}, 0, 0, 0, 0};
  LAUNCH_EACH (i, entries) {
    const int cell = (int)i / args->most_per_cell, ordinal = (int)i % args->most_per_cell;
    if (TEAM_SIZE > 1 || cell != draw.index) draw = draw_cell(args, cell);
    create_particles(args, &draw, ordinal, store->transit.particles + i, entries);
  }
  for (int s = 0; s < store->species_count && args->step > 0; s++) {
    Flow flow = {0, {{0, 0, 0}}};
    LAUNCH_EACH (i, entries) { // the member's own again
      const Particle *particle = &store->transit.particles[s * entries + i];
      if (particle->species != NO_SPECIES)
        flow_add(&flow, particle_kinetic(particle), store->tally);
    }
    team_add_to_flow(&store->tally->flows.entered[s], &flow);
  }
}
