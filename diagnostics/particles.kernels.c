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

// The bin of a value; or -1 after counting it as an outlier. The last bin includes its upper edge.
KERNEL_INLINE int bin_of(const Binning *binning, const Particle *particle, int component) {
  double value = particle->u[component];
  if (binning->kind != BIN_MOMENTUM) {
    const double square = square_of(particle->u);
    value = square / (1 + sqrt(1 + square));
    if (binning->kind == BIN_LOG_ENERGY) value = log10(value);
  }
  if (value >= binning->low && value <= binning->high) {
    const double bins_per_unit = binning->bins / (binning->high - binning->low);
    return min_int((int)((value - binning->low) * bins_per_unit), binning->bins - 1);
  }
  atomic_add_long(&binning->outliers->outside[component][!(value < binning->low)], 1);
  if (binning->kind == BIN_MOMENTUM && fabs(value) < EXACT_TERM_LIMIT)
    atomic_max(&binning->outliers->largest_outside, (float)fabs(value));
  return -1;
}

// A team counts in shared memory where the bins of its tile fit there.
TEAM_KERNEL(bin_particles, Binning) {
  enum { SHARED_BINS = 10240 };
  TEAM_SHARED int shared[SHARED_BINS];
  const Store *store = &args->store;
  const Grid *grid = &args->grid;
  const Shard shard = store_shard(store, team.index);
  const int count = shard_count(store, &shard, args->species);
  if (count == 0) return;

  const int row = binning_components(args) * args->bins;
  const int first = x_bin_of(grid, args->x_bins, max_int(shard.corner[0], grid->own.lo[0]), 0);
  const int last = x_bin_of(grid, args->x_bins, shard.corner[0] + TILE(0) - 1, ONE_CELL - 1);
  const int64_t tile_bins = (int64_t)(last - first + 1) * row;
  const int shared_bins = tile_bins <= SHARED_BINS ? (int)tile_bins : 0;
  int64_t *counts = args->counts + (int64_t)(first - args->first_x_bin) * row;

  TEAM_EACH (k, shared_bins) shared[k] = 0;
  team_sync();
  TEAM_EACH (i, count) {
    const Particle particle = shard_particle(store, &shard, args->species, i);
    const int64_t x = x_bin_of(grid, args->x_bins, particle.cell[0], particle.fraction[0]) - first;
    EACH (c, 3) {
      const int bin = c < binning_components(args) ? bin_of(args, &particle, c) : -1;
      if (bin >= 0 && shared_bins) team_add(&shared[x * row + c * args->bins + bin], 1);
      if (bin >= 0 && !shared_bins) atomic_add_long(&counts[x * row + c * args->bins + bin], 1);
    }
  }
  team_sync();
  TEAM_EACH (k, shared_bins)
    if (shared[k]) atomic_add_long(&counts[k], shared[k]);
}
