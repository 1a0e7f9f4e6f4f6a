#include "diagnostics/binning.h"

#include "diagnostics/batch.h"
#include "diagnostics/frames.h"

// The momenta of a batch in the frame of one histogram.
typedef struct {
  double u[3][BATCH], square[BATCH];
  double parallel[BATCH]; // u along the local field, if the histogram needs it
} Momenta;

KERNEL_INLINE void momenta_at_wall(Momenta *momenta, const Batch *batch) {
  BATCH_EACH (k, *batch) {
    double u[3];
    EACH (c, 3) momenta->u[c][k] = u[c] = batch_u(batch, c, k);
    momenta->square[k] = dot(u, u);
    momenta->parallel[k] = 0;
  }
}

KERNEL_INLINE void momenta_in_frame(Momenta *momenta, const Batch *batch, const Shard *shard,
                                    const Binning *binning, const Fields *fields) {
  momenta_at_wall(momenta, batch);
  if (binning->boost.v[0] != 0)
    BATCH_EACH (k, *batch) {
      double u[3] = {momenta->u[0][k], momenta->u[1][k], momenta->u[2][k]};
      boost_momentum(&binning->boost, u);
      EACH (c, 3) momenta->u[c][k] = u[c];
      momenta->square[k] = dot(u, u);
    }
  if (binning->needs_field)
    BATCH_EACH (k, *batch) {
      int cell[3];
      double u[3], e[3], b[3], direction[3];
      EACH (c, 3) cell[c] = shard->corner[c] + batch_cell(batch, c, k), u[c] = momenta->u[c][k];
      EACH (c, 3) e[c] = lane_first(centred_value(fields, QUANTITY_E, c, cell));
      EACH (c, 3) b[c] = lane_first(centred_value(fields, QUANTITY_B, c, cell));
      field_direction(e, b, &binning->boost, direction);
      momenta->parallel[k] = dot(u, direction);
    }
}

KERNEL_INLINE double key_by_field(Variable variable, double square, double parallel) {
  if (variable == VARIABLE_U_PARALLEL) return parallel;
  if (variable == VARIABLE_U_PERP) return fmax(square - parallel * parallel, 0.0);
  const double cosine = square > 0 ? parallel / sqrt(square) : 0;
  return fmin(fmax(variable == VARIABLE_PITCH_COSINE ? cosine : -cosine, -1.0), 1.0);
}

// A batch as one histogram sees it.
typedef struct {
  Batch batch;
  double place[DIM][BATCH]; // in cells, in the wall frame
  Momenta momenta;
} Phases;

// A GPU reads every candidate before it chooses, or the compiler would index them in memory.
KERNEL_INLINE void offer_keys(double *key, const Batch *batch, const double *offer, bool chosen) {
  if (chosen || BATCH == 1)
    BATCH_EACH (k, *batch) {
      const double candidate = offer[k];
      key[k] = chosen ? candidate : key[k];
    }
}

KERNEL_INLINE void find_keys(double *key, const Phases *phases, Variable variable, bool plain) {
  const Batch *batch = &phases->batch;
  const Momenta *momenta = &phases->momenta;
  offer_keys(key, batch, momenta->square, BATCH == 1 || variable >= VARIABLE_U);
  EACH (a, DIM) offer_keys(key, batch, phases->place[a], (int)variable == VARIABLE_X + a);
  EACH (c, 3) offer_keys(key, batch, momenta->u[c], (int)variable == VARIABLE_UX + c);
  if (!plain && variable >= VARIABLE_U_PARALLEL)
    BATCH_EACH (k, *batch) key[k] = key_by_field(variable, key[k], momenta->parallel[k]);
}

// Bisection takes the same turns for every key, and no logarithm.
KERNEL_INLINE void find_bins(int *bin, const Batch *batch, const BinAxis *axis, const double *key) {
  if (!axis->edges) {
    BATCH_EACH (k, *batch) bin[k] = even_bin(axis, key[k]);
    return;
  }
  BATCH_EACH (k, *batch) bin[k] = 0;
  for (int span = axis->bins; span > 1; span -= span >> 1)
    BATCH_EACH (k, *batch) bin[k] += key[k] >= axis->edges[bin[k] + (span >> 1)] ? span >> 1 : 0;
}

// A team counts in shared memory, for each histogram whose rows in its tile still fit there.
enum { SHARED_BINS = 8192, NOT_SHARED = -1 };
typedef struct {
  Rows rows[BINNINGS_PER_PASS];
  int start[BINNINGS_PER_PASS]; // in `counts`, or NOT_SHARED
  int used;
  int outside[BINNINGS_PER_PASS][2];
  int counts[SHARED_BINS];
} TeamBins;

// Ends with the team in step.
KERNEL_INLINE void team_bins_start(TeamBins *bins, const BinningPass *pass, int corner) {
  const int lo = max_int(corner, pass->grid.own.lo[0]);
  const int hi = min_int(corner + TILE_PLANES, pass->grid.own.hi[0]);
  TEAM_EACH (h, pass->count) {
    bins->rows[h] = binning_rows(&pass->binning[h], lo, hi);
    bins->outside[h][0] = bins->outside[h][1] = 0;
  }
  team_sync();
  if (team_leader()) {
    int used = 0;
    for (int h = 0; h < pass->count; h++) {
      const Rows rows = bins->rows[h];
      const int64_t size = (int64_t)(rows.end - rows.first) * pass->binning[h].columns;
      const bool fits = used + size <= SHARED_BINS;
      bins->start[h] = fits ? used : (int)NOT_SHARED;
      used += fits ? (int)size : 0;
    }
    bins->used = used;
  }
  team_sync();
  TEAM_EACH (k, bins->used) bins->counts[k] = 0;
  team_sync();
}

KERNEL_INLINE int64_t *row_counts(const Binning *binning, int row) {
  return binning->counts + (int64_t)(row - binning->first_row) * binning->columns;
}

KERNEL_INLINE void team_bins_miss(TeamBins *bins, int h, const Binning *binning, double key,
                                  double low) {
  team_add(&bins->outside[h][!(key < low)], 1);
  if (binning->grows && fabs(key) < EXACT_TERM_LIMIT)
    atomic_max(&binning->outliers->largest_value, (float)fabs(key));
}

// A particle that is outside on both axes counts by the second.
KERNEL_INLINE void team_bins_add(TeamBins *bins, int h, const Binning *binning,
                                 const Phases *phases, bool plain) {
  const Batch batch = phases->batch;
  int counts[BATCH], bin[2][BATCH];
  BATCH_EACH (k, batch) {
    const double x = phases->place[0][k];
    counts[k] = (x >= binning->window[0]) & (x < binning->window[1]);
    bin[0][k] = bin[1][k] = 0;
  }
  EACH (back, 2) {
    if (1 - back >= binning->axis_count) continue;
    const BinAxis axis = binning->axis[1 - back];
    double key[BATCH];
    find_keys(key, phases, axis.variable, plain);
    find_bins(bin[1 - back], &batch, &axis, key);
    int missed = 0;
    BATCH_EACH (k, batch) missed |= counts[k] & !axis_holds(&axis, key[k]);
    if (missed)
      BATCH_EACH (k, batch) {
        if (!counts[k] || axis_holds(&axis, key[k])) continue;
        team_bins_miss(bins, h, binning, key[k], axis.low);
        counts[k] = 0;
      }
  }
  const int start = bins->start[h], first_row = bins->rows[h].first, columns = binning->columns;
  BATCH_EACH (k, batch) {
    if (!counts[k]) continue;
    if (start == NOT_SHARED)
      atomic_add_long(row_counts(binning, bin[0][k]) + bin[1][k], 1);
    else
      team_add(&bins->counts[start + (bin[0][k] - first_row) * columns + bin[1][k]], 1);
  }
}

KERNEL_INLINE void team_bins_flush(const TeamBins *bins, int h, const Binning *binning) {
  const Rows rows = bins->rows[h];
  const int start = bins->start[h];
  const int size = start == NOT_SHARED ? 0 : (rows.end - rows.first) * binning->columns;
  TEAM_EACH (k, size) atomic_add_long(row_counts(binning, rows.first) + k, bins->counts[start + k]);
  TEAM_EACH (side, 2) atomic_add_long(&binning->outliers->outside[side], bins->outside[h][side]);
}

KERNEL_INLINE void bin_shard(const BinningPass *args, Team team, bool plain) {
  TEAM_SHARED TeamBins bins;
  const Store *store = &args->store;
  const Shard shard = store_shard(store, team.index);
  const int count = shard_count(store, &shard, args->species);
  if (count == 0) return;

  team_bins_start(&bins, args, shard.corner[0]);
  TEAM_EACH_BATCH (first, count) {
    Phases phases;
    const Batch batch = phases.batch = shard_batch(store, &shard, args->species, first);
    BATCH_EACH (k, batch)
      EACH (a, DIM)
        phases.place[a][k] = shard.corner[a] + batch_position(&batch, a, k) * (1.0 / ONE_CELL);
    if (plain) momenta_at_wall(&phases.momenta, &batch);
    for (int h = 0; h < args->count; h++) {
      const Binning *binning = &args->binning[h];
      if (bins.rows[h].first == bins.rows[h].end) continue; // its window misses the tile
      if (!plain) momenta_in_frame(&phases.momenta, &batch, &shard, binning, &args->fields);
      team_bins_add(&bins, h, binning, &phases, plain);
    }
  }
  team_sync();
  for (int h = 0; h < args->count; h++) team_bins_flush(&bins, h, &args->binning[h]);
}

TEAM_KERNEL(bin_particles_plainly, BinningPass) { bin_shard(args, team, true); }
TEAM_KERNEL(bin_particles, BinningPass) { bin_shard(args, team, false); }
