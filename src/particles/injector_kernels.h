// The kernel of particles/injector.h, which is compiled for each generator.
#pragma once

#include "generator/kernel.h"

#include "base/tally_kernel.h"
#include "particles/generated_plasma.h"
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

// The point of the edge that lies ahead of a particle.
KERNEL_INLINE void place_on_edge(const Injection *args, const Particle *particle, double x[3]) {
  EACH (a, 3) {
    const int cell = a ? particle->cell[a] : args->edge.hi[0];
    const double fraction = a ? particle->fraction[a] / (double)ONE_CELL : 0;
    x[a] = a < DIM
               ? place_along(&args->recipe.setup, &args->grid, args->recipe.dx, a, cell, fraction)
               : 0;
  }
}

KERNEL_INLINE Population entering_gas(const Injection *args, int species, const double x[3],
                                      double t) {
  Population gas = upstream_plasma_at(&args->recipe.setup, species, x, t);
  if (!HAS_UPSTREAM_PLASMA) return gas;
  gas = checked_gas(gas, args->store.tally);
  if (gas.drift[0] > 0) atomic_or(&args->store.tally->faults, FAULT_GENERATOR_INFLOW);
  gas.drift[0] = fmin(gas.drift[0], 0.0);
  return gas;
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
    double x[3];
    place_on_edge(args, &particle, x);
    const Population gas = entering_gas(args, s, x, ((double)args->step + 0.5) * args->recipe.dt);
    const double mass = args->recipe.setup.mass[s];
    if (is_energetic(&particle, &gas, mass))
      flow_record(&flows->energetic[s], particle_kinetic(&particle), store->tally);

    const uint64_t hash = particle_hash(&args->grid, &particle);
    Random random = random_stream(args->recipe.seed, DRAW_REPLACEMENT, s, hash, 0);
    sample_through_plane(&random, &gas, mass, particle.u);
    particle.escaped = false;
    particle.id = replacement_id(particle.id);
    flow_record(&flows->entered[s], particle_kinetic(&particle), store->tally);
    store->transit.particles[i] = particle;
  }
}

KERNEL_INLINE int count_species(unsigned species) {
  int count = 0;
  EACH (s, MAX_SPECIES) count += (int)(species >> s & 1);
  return count;
}

// Of the points that a plasma at the density's bound would bring at the speed of light, a species
// takes the share that is its flux. Returns those that take this one, and the flow's `depth`.
KERNEL_INLINE unsigned species_entering(const Injection *args, const double x[3], double t,
                                        uint64_t column, int64_t ordinal, double *depth) {
  const Recipe *recipe = &args->recipe;
  const double light = recipe->dt / recipe->dx;
  const Population ions = entering_gas(args, args->ion, x, t);
  *depth = light * speed_towards_wall(&ions);
  const double most_flowing = *depth > 0 ? recipe->density_bound * args->depth / *depth : INFINITY;
  const double share = even_uniform((uint32_t)hash_add((uint64_t)recipe->seed, column), ordinal);
  const double corrected = *depth + (args->supply.rate / args->per_cell - args->depth);
  const double level = corrected > 0 ? share * recipe->density_bound * light / corrected : INFINITY;
  const Thinning thinning = {t, level, most_flowing};
  return species_at(recipe, &args->store, x, thinning);
}

// The k-th point of a cell of the edge comes when their count passes k plus a random fraction:
// as quiet as the initial loading, and with no period that could show as stripes.
KERNEL_INLINE void supply_plasma(const Injection *args, Team team) {
  const Store *store = &args->store;
  const Recipe *recipe = &args->recipe;
  const double rate = INFLOW_VARIES
                          ? args->per_cell * recipe->density_bound * recipe->dt / recipe->dx
                          : args->supply.rate;
  const double before = INFLOW_VARIES ? rate * (double)args->step : args->supply.supplied;
  const double after = INFLOW_VARIES ? rate * (double)(args->step + 1) : before + rate;
  const int candidates = (int)((int64_t)after - (int64_t)before) + 1;

  LAUNCH_EACH (i, box_volume(&args->edge) * candidates) {
    const int64_t ordinal = (int64_t)before + i % candidates;
    Particle particle = particle_blank(0);
    box_cell(&args->edge, i / candidates, DIM, particle.cell);
    const int column[3] = {0, particle.cell[1], particle.cell[2]};
    const uint64_t place = grid_cell_number(&args->grid, column);

    double uniform[4], x[3], depth = args->depth;
    Random random = random_stream(recipe->seed, DRAW_SUPPLY_PLACE, 0, place, ordinal);
    random_uniforms(&random, uniform);
    const double entry = (double)ordinal + uniform[0], t = entry / rate * recipe->dt;
    if (entry < before || entry >= after) continue;
    EACH (a, DIM) particle.fraction[a] = (int)(uniform[a] * ONE_CELL);
    place_on_edge(args, &particle, x);
    const unsigned present = INFLOW_VARIES ? species_entering(args, x, t, place, ordinal, &depth)
                                           : (1U << store->species_count) - 1;
    if (!present) continue;
    particle.fraction[0] =
        clamp_int((int)((1 - depth * (after - entry) / rate) * ONE_CELL), 0, ONE_CELL - 1);

    int index = atomic_add(store->transit.count, count_species(present));
    for (int s = 0; s < store->species_count; s++) {
      if (!(present >> s & 1)) continue;
      const Population gas = entering_gas(args, s, x, t);
      random = random_stream(recipe->seed, DRAW_SUPPLY_MOMENTUM, s, place, ordinal);
      sample_through_plane(&random, &gas, recipe->setup.mass[s], particle.u);
      particle.species = (int16_t)s;
      particle.id = particle_id(s, true, grid_place_number(&args->grid, ordinal, particle.cell));
      flow_record(&store->tally->flows.entered[s], particle_kinetic(&particle), store->tally);
      transit_put(store, index++, &particle);
    }
  }
}

// Both parts wait on long chains of arithmetic, so they run side by side, on every other team.
GENERATOR_KERNEL(inject_plasma, Injection) {
  const Team half = {team.index / 2, team.count / 2};
  if (team.index % 2)
    replace_escaped(args, half);
  else
    supply_plasma(args, half);
}
