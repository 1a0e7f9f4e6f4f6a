#include "particles/injector.h"

#include "base/tally_kernel.h"
#include "particles/pages.h"
#include "particles/sample.h"

// Whether an escaped particle had far more energy, in the upstream plasma's frame, than that
// plasma's own. The edge has turned its ux back.
KERNEL_INLINE bool is_energetic(const Particle *particle, const Population *upstream, double mass) {
  const double temperatures = 15;
  double drift_square = 0, along_drift = 0;
  EACH (c, 3) drift_square += upstream->drift[c] * upstream->drift[c];
  EACH (c, 3) along_drift += upstream->drift[c] * (c ? particle->u[c] : -particle->u[c]);
  const double gamma = sqrt(1 + drift_square) * (1.0 + particle_kinetic(particle)) - along_drift;
  return mass * (gamma - 1) > temperatures * upstream->temperature;
}

KERNEL_INLINE void replace_escaped(const Injection *args, Team team) {
  const Store *store = &args->store;
  Flows *flows = &store->tally->flows;
  const int count = *store_escaped_count(store);
  LAUNCH_EACH (k, count) {
    const int i = store->slots[k];
    if (!store->transit.particles[i].escaped) continue; // it has gone to another rank
    Particle particle = store->transit.particles[i];
    particle_wrap(&args->grid, &particle);
    const int s = particle.species;
    atomic_add_long(&flows->escaped[s], 1);
    flow_record(&flows->left[s], particle_kinetic(&particle), store->tally);
    if (is_energetic(&particle, &args->upstream[s], args->mass[s]))
      flow_record(&flows->energetic[s], particle_kinetic(&particle), store->tally);

    const uint64_t hash = particle_hash(&args->grid, &particle);
    Random random = random_stream(args->seed, DRAW_REPLACEMENT, s, hash, 0);
    sample_through_plane(&random, &args->upstream[s], args->mass[s], particle.u);
    particle.escaped = false;
    particle.id = replacement_id(particle.id);
    flow_record(&flows->entered[s], particle_kinetic(&particle), store->tally);
    store->transit.particles[i] = particle;
  }
}

// The k-th particle of a cell of the edge enters when the supply passes k plus a random fraction:
// as quiet as the initial loading, and with no period that could show as stripes.
KERNEL_INLINE void supply_plasma(const Injection *args, Team team) {
  const Store *store = &args->store;
  const double before = args->supply.supplied, after = before + args->supply.rate;
  const int candidates = (int)((int64_t)after - (int64_t)before) + 1;

  LAUNCH_EACH (i, box_volume(&args->edge) * candidates) {
    const int64_t ordinal = (int64_t)before + i % candidates;
    Particle particle = particle_blank(0);
    box_cell(&args->edge, i / candidates, DIM, particle.cell);
    const int column[3] = {0, particle.cell[1], particle.cell[2]};
    const uint64_t place = grid_cell_number(&args->grid, column);

    double uniform[4];
    Random random = random_stream(args->seed, DRAW_SUPPLY_PLACE, 0, place, ordinal);
    random_uniforms(&random, uniform);
    const double entry = (double)ordinal + uniform[0];
    if (entry < before || entry >= after) continue;
    uniform[0] = 1 - args->depth * (after - entry) / args->supply.rate;
    EACH (a, DIM) particle.fraction[a] = clamp_int((int)(uniform[a] * ONE_CELL), 0, ONE_CELL - 1);

    const int first = atomic_add(store->transit.count, store->species_count);
    for (int s = 0; s < store->species_count; s++) {
      random = random_stream(args->seed, DRAW_SUPPLY_MOMENTUM, s, place, ordinal);
      sample_through_plane(&random, &args->upstream[s], args->mass[s], particle.u);
      particle.species = (int16_t)s;
      particle.id = particle_id(s, true, grid_place_number(&args->grid, ordinal, particle.cell));
      flow_record(&store->tally->flows.entered[s], particle_kinetic(&particle), store->tally);
      transit_put(store, first + s, &particle);
    }
  }
}

// Both parts wait on long chains of arithmetic, so they run side by side, on every other team.
TEAM_KERNEL(inject_plasma, Injection) {
  const Team half = {team.index / 2, team.count / 2};
  if (team.index % 2)
    replace_escaped(args, half);
  else
    supply_plasma(args, half);
}
