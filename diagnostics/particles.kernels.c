#include "diagnostics/measure.h"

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

TEAM_KERNEL(sum_moment_in_cells, MomentSample) {
  const Store *store = &args->store;
  const Shard shard = store_shard(store, team.index);
  for (int s = 0; s < store->species_count; s++) {
    const int count = args->weight[s] != 0 ? shard_count(store, &shard, s) : 0;
    TEAM_EACH (i, count) {
      const Particle particle = shard_particle(store, &shard, s, i);
      atomic_add_long(&args->sums[layout_index(&args->grid.current, particle.cell)],
                      (int64_t)rint(args->weight[s] * moment_term(&args->moment, &particle)));
    }
  }
}

TEAM_KERNEL(count_in_planes, PlaneCount) {
  TEAM_SHARED int load[TILE(0)];
  const Store *store = &args->store;
  const Shard shard = store_shard(store, team.index);
  TEAM_EACH (x, TILE(0)) load[x] = 0;
  team_sync();
  for (int s = 0; s < store->species_count; s++) {
    const int count = shard_count(store, &shard, s);
    TEAM_EACH (i, count)
      team_add(&load[shard_particle(store, &shard, s, i).cell[0] - shard.corner[0]], 1);
  }
  team_sync();
  TEAM_EACH (x, TILE(0))
    if (load[x]) atomic_add_long(&args->load[shard.corner[0] + x - args->grid.own.lo[0]], load[x]);
}
