// Compiled once for each generator, whose functions it inlines.
#include "generator/kernel.h"

#include "base/tally_kernel.h"
#include "fields/yee.h"
#include "particles/generator.h"
#include "particles/pages.h"
#include "particles/sample.h"

// The place that lies a `fraction` into a cell along an axis, in the deck's units.
KERNEL_INLINE double place_along(const Setup *setup, const Grid *grid, double dx, int axis,
                                 int cell, double fraction) {
  return setup->low[axis] + ((double)(cell + (axis ? 0 : grid->moved)) + fraction) * dx;
}

GENERATOR_KERNEL(start_fields, FieldStart) {
  const int64_t cells = box_volume(&args->box);
  LAUNCH_EACH (i, cells) {
    int here[3];
    box_cell(&args->box, i, DIM, here);
    EACH (c, FIELD_COMPONENTS) {
      double x[3] = {0, 0, 0};
      EACH (a, DIM)
        x[a] = place_along(&args->setup, &args->grid, args->dx, a, here[a], 0.5 * staggered(c, a));
      const Field field = initial_field(&args->setup, x);
      const real value = (real)(c < FIELD_B ? field.E[c % 3] : field.B[c % 3]);
      *field_at(&args->fields, c, here) = field_with_walls(&args->fields, c, here, value);
    }
  }
}

// The `ordinal`-th particle of a cell. Only its momentum depends on the species. A fractional
// count is rounded at random, so that the mean density is right.
KERNEL_INLINE Particle create_particle(const PlasmaLoad *load, int species, int64_t cell_index,
                                       int ordinal) {
  Particle particle = particle_blank(NO_SPECIES);
  box_cell(&load->box, cell_index, DIM, particle.cell);
  const uint64_t place = grid_fixed_cell_number(&load->grid, particle.cell);
  double uniform[4], x[3] = {0, 0, 0};

  Random random = random_stream(load->seed, DRAW_CELL_COUNT, 0, place, 0);
  random_uniforms(&random, uniform);
  const int count = (int)(load->per_cell + uniform[0]);
  if (ordinal >= count) return particle;
  const double pick = (ordinal + uniform[1]) / count;

  random = random_stream(load->seed, DRAW_CELL_PLACE, 0, place, ordinal);
  random_uniforms(&random, uniform);
  EACH (a, DIM) {
    particle.fraction[a] = (int)(uniform[a] * ONE_CELL);
    x[a] = place_along(&load->setup, &load->grid, load->dx, a, particle.cell[a], uniform[a]);
  }

  const Population gas = plasma(&load->setup, species, x, pick);
  random = random_stream(load->seed, DRAW_CELL_MOMENTUM, species, place, ordinal);
  sample_in_volume(&random, &gas, load->setup.mass[species], particle.u);
  particle.species = (int16_t)species;
  const int64_t along_x = (particle.cell[0] + load->grid.moved) * load->most_per_cell + ordinal;
  particle.id = particle_id(species, false, grid_place_number(&load->grid, along_x, particle.cell));
  return particle;
}

GENERATOR_KERNEL(load_plasma, PlasmaLoad) {
  const Store *store = &args->store;
  const int64_t entries = args->cell_count * args->most_per_cell;
  if (team.index == 0 && team_leader()) *store->transit.count = (int)entries * store->species_count;

  for (int s = 0; s < store->species_count; s++) {
    Flow flow = {0, {{0, 0, 0}}};
    LAUNCH_EACH (i, entries) {
      const int cell = (int)i / args->most_per_cell, ordinal = (int)i % args->most_per_cell;
      const Particle particle = create_particle(args, s, args->first_cell + cell, ordinal);
      store->transit.particles[s * entries + i] = particle;
      if (args->entering && particle.species != NO_SPECIES)
        flow_add(&flow, particle_kinetic(&particle), store->tally);
    }
    if (args->entering) team_add_to_flow(&store->tally->flows.entered[s], &flow);
  }
}
