#include "diagnostics/frames.h"

#include "base/tally_kernel.h"
#include "particles/pages.h"

KERNEL_INLINE double square_of(const real u[3]) {
  return (double)u[0] * u[0] + (double)u[1] * u[1] + (double)u[2] * u[2];
}

KERNEL_INLINE double moment_term(const Moment *moment, const Particle *particle) {
  if (moment->index[0] == NO_INDEX) return 1;
  const double gamma = sqrt(1 + square_of(particle->u));
  double term = 1 / gamma;
  EACH (k, 2) {
    if (moment->index[k] == 0) term *= gamma;
    EACH (c, 3) term *= moment->index[k] == c + 1 ? particle->u[c] : 1;
  }
  return term;
}

TEAM_KERNEL(sum_particles, ParticleSum) {
  const Store *store = &args->store;
  const Shard shard = store_shard(store, team.index);
  const int count = shard_count(store, &shard, args->species);
  if (count == 0) return;
  if (team_leader()) atomic_add_long(&args->total->count, count);

  ExactSum sum = {{0, 0, 0}};
  if (args->kind == SUM_HASH) {
    uint64_t hash = 0;
    TEAM_EACH (i, count) {
      const Particle particle = shard_particle(store, &shard, args->species, i);
      hash += particle_hash(&args->grid, &particle);
    }
    sum.limb[0] = (int64_t)hash;
  } else {
    TEAM_EACH (i, count) {
      const Particle particle = shard_particle(store, &shard, args->species, i);
      exact_add_checked(&sum,
                        args->kind == SUM_KINETIC ? particle_kinetic(&particle)
                                                  : moment_term(&args->moment, &particle),
                        store->tally);
    }
  }
  team_add_to_exact(&args->total->kinetic, &sum);
}

// What a particle adds to the pressure along or across B in the rest frame of its cell, times the
// Lorentz factor that turns the density into that frame's. Dividing by the particle's own gamma in
// the wall frame makes the sum a tensor.
KERNEL_INLINE double pressure_term(const MomentSample *sample, const Particle *particle) {
  const int64_t index = layout_index(&sample->grid.current, particle->cell);
  double v[3], u[3], direction[3];
  EACH (c, 3) v[c] = sample->velocity[c][index], u[c] = particle->u[c];
  // Rounding may take the velocity of a very fast flow to c.
  const double shrink = fmin(1.0, (1 - 0x1p-30) / sqrt(dot(v, v)));
  const Boost boost = boost_to(shrink * v[0], shrink * v[1], shrink * v[2]);
  const double weight = boost.gamma / sqrt(1 + dot(u, u));
  boost_momentum(&boost, u);
  field_direction(&sample->fields, particle->cell, &boost, direction);
  const double along = dot(u, direction) * dot(u, direction);
  return weight * (sample->kind == QUANTITY_T_PARALLEL ? along : fmax(dot(u, u) - along, 0.0) / 2);
}

KERNEL_INLINE void sum_in_cells(const MomentSample *sample, Team team, bool pressure) {
  const Store *store = &sample->store;
  const Shard shard = store_shard(store, team.index);
  for (int s = 0; s < store->species_count; s++) {
    const int count = sample->weight[s] != 0 ? shard_count(store, &shard, s) : 0;
    TEAM_EACH (i, count) {
      const Particle particle = shard_particle(store, &shard, s, i);
      const double term =
          pressure ? pressure_term(sample, &particle) : moment_term(&sample->moment, &particle);
      atomic_add_long(&sample->sums[layout_index(&sample->grid.current, particle.cell)],
                      (int64_t)rint(sample->weight[s] * term));
    }
  }
}

TEAM_KERNEL(sum_moment_in_cells, MomentSample) { sum_in_cells(args, team, false); }
TEAM_KERNEL(sum_pressure_in_cells, MomentSample) { sum_in_cells(args, team, true); }

TEAM_KERNEL(count_in_planes, PlaneCount) {
  TEAM_SHARED int load[TILE_PLANES];
  const Store *store = &args->store;
  const Shard shard = store_shard(store, team.index);
  for (int s = 0; s < store->species_count; s++) {
    TEAM_EACH (x, TILE_PLANES) load[x] = 0;
    team_sync();
    const int count = shard_count(store, &shard, s);
    TEAM_EACH (i, count)
      team_add(&load[shard_particle(store, &shard, s, i).cell[0] - shard.corner[0]], 1);
    team_sync();
    TEAM_EACH (x, TILE_PLANES)
      if (load[x])
        atomic_add_long(&args->load[shard.corner[0] + x - args->grid.own.lo[0]],
                        load[x] * args->weight[s]);
    team_sync();
  }
}
