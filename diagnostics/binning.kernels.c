#include "diagnostics/binning.h"

#include "diagnostics/frames.h"
#include "particles/pages.h"

// A particle in the frame of one histogram.
typedef struct {
  double place[3]; // in cells, in the wall frame
  double u[3], square;
  double parallel; // u along the local field, if the histogram needs it
} Phase;

// Every candidate is read before one is chosen, or the compiler would index `phase` in memory.
KERNEL_INLINE double key_of(const Phase *phase, Variable variable, bool plain) {
  double key = phase->square;
  EACH (c, 3) {
    const double place = phase->place[c], u = phase->u[c];
    key = c < DIM && (int)variable == VARIABLE_X + c ? place : key;
    key = (int)variable == VARIABLE_UX + c ? u : key;
  }
  if (plain || variable < VARIABLE_U_PARALLEL) return key;
  if (variable == VARIABLE_U_PARALLEL) return phase->parallel;
  if (variable == VARIABLE_U_PERP)
    return fmax(phase->square - phase->parallel * phase->parallel, 0.0);
  const double cosine = phase->square > 0 ? phase->parallel / sqrt(phase->square) : 0;
  return fmin(fmax(variable == VARIABLE_PITCH_COSINE ? cosine : -cosine, -1.0), 1.0);
}

// For a key within the axis. Bisection takes the same turns for every key, and no logarithm.
KERNEL_INLINE int bin_of(const BinAxis *axis, double key) {
  if (!axis->edges) return even_bin(axis, key);
  int bin = 0;
  for (int span = axis->bins; span > 1; span -= span >> 1)
    bin += key >= axis->edges[bin + (span >> 1)] ? span >> 1 : 0;
  return bin;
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

// A particle that is outside on both axes counts by the second.
KERNEL_INLINE void team_bins_add(TeamBins *bins, int h, const Binning *binning, const Phase *phase,
                                 bool plain) {
  int bin[2] = {0, 0};
  EACH (k, 2) {
    if (1 - k >= binning->axis_count) continue;
    const BinAxis *axis = &binning->axis[1 - k];
    const double key = key_of(phase, axis->variable, plain);
    if (!(key >= axis->low && key <= axis->high)) {
      team_add(&bins->outside[h][!(key < axis->low)], 1);
      if (binning->grows && fabs(key) < EXACT_TERM_LIMIT)
        atomic_max(&binning->outliers->largest_value, (float)fabs(key));
      return;
    }
    bin[1 - k] = bin_of(axis, key);
  }
  const int start = bins->start[h];
  if (start == NOT_SHARED)
    atomic_add_long(row_counts(binning, bin[0]) + bin[1], 1);
  else
    team_add(&bins->counts[start + (bin[0] - bins->rows[h].first) * binning->columns + bin[1]], 1);
}

KERNEL_INLINE void team_bins_flush(const TeamBins *bins, int h, const Binning *binning) {
  const Rows rows = bins->rows[h];
  const int start = bins->start[h];
  const int size = start == NOT_SHARED ? 0 : (rows.end - rows.first) * binning->columns;
  TEAM_EACH (k, size)
    if (bins->counts[start + k])
      atomic_add_long(row_counts(binning, rows.first) + k, bins->counts[start + k]);
  TEAM_EACH (side, 2)
    if (bins->outside[h][side])
      atomic_add_long(&binning->outliers->outside[side], bins->outside[h][side]);
}

KERNEL_INLINE Phase phase_in_frame(Phase phase, const Binning *binning, const Fields *fields,
                                   const int cell[3]) {
  if (binning->boost.v[0] != 0) {
    boost_momentum(&binning->boost, phase.u);
    phase.square = dot(phase.u, phase.u);
  }
  if (binning->needs_field) {
    double direction[3];
    field_direction(fields, cell, &binning->boost, direction);
    phase.parallel = dot(phase.u, direction);
  }
  return phase;
}

KERNEL_INLINE void bin_shard(const BinningPass *args, Team team, bool plain) {
  TEAM_SHARED TeamBins bins;
  const Store *store = &args->store;
  const Shard shard = store_shard(store, team.index);
  const int count = shard_count(store, &shard, args->species);
  if (count == 0) return;

  team_bins_start(&bins, args, shard.corner[0]);
  TEAM_EACH (i, count) {
    const Particle particle = shard_particle(store, &shard, args->species, i);
    Phase at_wall = {{0, 0, 0}, {particle.u[0], particle.u[1], particle.u[2]}, 0, 0};
    EACH (a, DIM) at_wall.place[a] = particle.cell[a] + particle.fraction[a] * (1.0 / ONE_CELL);
    at_wall.square = dot(at_wall.u, at_wall.u);
    for (int h = 0; h < args->count; h++) {
      const Binning *binning = &args->binning[h];
      if (at_wall.place[0] < binning->window[0] || at_wall.place[0] >= binning->window[1]) continue;
      const Phase phase =
          plain ? at_wall : phase_in_frame(at_wall, binning, &args->fields, particle.cell);
      team_bins_add(&bins, h, binning, &phase, plain);
    }
  }
  team_sync();
  for (int h = 0; h < args->count; h++) team_bins_flush(&bins, h, &args->binning[h]);
}

TEAM_KERNEL(bin_particles_plainly, BinningPass) { bin_shard(args, team, true); }
TEAM_KERNEL(bin_particles, BinningPass) { bin_shard(args, team, false); }
