#include "diagnostics/histograms.h"

#include "base/ranks.h"
#include "diagnostics/output.h"

#include <string.h>

// Which there are.

enum { MOST_DEFAULTS = 8, MOST_ENTRIES = MOST_DEFAULTS + MAX_HISTOGRAMS }; // of one species

// The drift and five thermal spreads.
static double first_half_range(const Deck *deck, int species) {
  const Setup setup = deck_setup(deck);
  const double theta = setup.temperature[species] / setup.mass[species];
  const double spread = sqrt(theta * (1 + 4 * theta) * (1 + deck->drift_ux * deck->drift_ux));
  return exp2(ceil(log2(fmax(fabs(deck->drift_ux) + 5 * spread, 0x1p-10))));
}

// gamma - 1 beyond that of any particle whose components are all within the half range.
static double energy_limit(double half_range) {
  const double u = 2 * half_range;
  return u * u / (1 + hypot(1, u));
}

static Entry default_entry(const char *name, Shelf shelf, HistogramDeck deck) {
  snprintf(deck.name, sizeof deck.name, "%s", name);
  deck.average_steps = 1;
  return (Entry){.histogram.deck = deck, .shelf = shelf};
}

static Entry against_x(const Deck *deck, const char *name, Variable variable, Scale scale) {
  int64_t x_bins = deck->phase_space.x_bins, bins = deck->phase_space.u_bins;
  if (scale != SCALE_LINEAR) { // coarser, for sparse tails and a small file
    x_bins = max_long(x_bins / 4, min_long(x_bins, 512));
    bins = min_long(max_long(bins / 2, min_long(bins, 128)), MAX_AXIS_BINS);
  }
  const double *x = deck->extent[0], *u = deck->phase_space.u_range;
  Entry entry = default_entry(name, SHELF_PHASE_SPACE,
                              (HistogramDeck){.axis_count = 2,
                                              .variable = {VARIABLE_X, variable},
                                              .scale = {SCALE_LINEAR, scale},
                                              .bins = {x_bins, bins},
                                              .range = {{x[0], x[1]}, {u[0], u[1]}}});
  if (scale != SCALE_LINEAR || !deck->phase_space.fixed_range)
    entry.growth = variable == VARIABLE_ENERGY ? GROWTH_ENERGY : GROWTH_MOMENTUM;
  return entry;
}

static Entry own_entry(const Deck *deck, int index) {
  HistogramDeck own = deck->histograms.item[index];
  if (own.variable[0] == VARIABLE_X)
    memcpy(own.range[0], own.window[0] < own.window[1] ? own.window : deck->extent[0],
           sizeof own.range[0]);
  return (Entry){.histogram.deck = own, .shelf = SHELF_PHASE_SPACE, .number = index + 1};
}

static int list_phase_space(const Deck *deck, int species, Entry *list) {
  const double half_range = first_half_range(deck, species);
  int count = 0;
  for (Variable u = VARIABLE_UX; u <= VARIABLE_UZ; u++)
    list[count++] = against_x(deck, path_of("x_%s", variable_names[u]).text, u, SCALE_LINEAR);
  list[count] = against_x(deck, "x_ux_log", VARIABLE_UX, SCALE_SIGNED_LOG);
  list[count++].histogram.deck.linear_width = half_range / 16;
  list[count] = against_x(deck, "x_energy", VARIABLE_ENERGY, SCALE_LOG);
  list[count++].histogram.deck.range[1][0] = 1e-5 * energy_limit(half_range);
  for (int k = 0; k < deck->histograms.count; k++)
    if (deck->histograms.item[k].species >> species & 1) list[count++] = own_entry(deck, k);
  return count;
}

static int list_spectra(const Deck *deck, Entry *list) {
  HistogramDeck spectrum = {.axis_count = 1,
                            .variable = {VARIABLE_ENERGY},
                            .scale = {deck->spectra.log_bins ? SCALE_LOG : SCALE_LINEAR},
                            .bins = {deck->spectra.n_bins},
                            .range = {{deck->spectra.e_min, deck->spectra.e_max}}};
  list[0] = default_entry("spectrum", SHELF_SPECTRA, spectrum);
  if (!deck_drives_shock(deck)) return 1;
  const double length = deck->extent[0][1] - deck->extent[0][0];
  spectrum.follow_shock = true;
  spectrum.window[0] = -length;
  list[1] = default_entry("spectrum_downstream", SHELF_SPECTRA, spectrum);
  spectrum.window[0] = 0, spectrum.window[1] = length;
  list[2] = default_entry("spectrum_upstream", SHELF_SPECTRA, spectrum);
  return 3;
}

static int list_species(const Deck *deck, int species, Entry *list) {
  int count = deck->phase_space.enable ? list_phase_space(deck, species, list) : 0;
  if (deck->spectra.enable) count += list_spectra(deck, list + count);
  for (int k = 0; k < count; k++) list[k].histogram.species = species;
  return count;
}

double histograms_bytes(const Deck *deck, Shelf shelf) {
  enum { METADATA_BYTES = 3000 };
  double bytes = 0;
  for (int s = 0; s < deck->species_count; s++) {
    Entry list[MOST_ENTRIES];
    for (int k = list_species(deck, s, list) - 1; k >= 0; k--) {
      const HistogramDeck *histogram = &list[k].histogram.deck;
      const double size = (double)histogram_count_size(histogram, deck);
      if (list[k].shelf == shelf)
        bytes += (double)histogram_bins(histogram) * size + METADATA_BYTES;
    }
  }
  return bytes;
}

// All but the averages take turns with the same sums, which come first.
static void share_out_memory(Histograms *histograms, Memory *memory, const Simulation *simulation) {
  HistogramRoom all = {0};
  int64_t common = 0;
  for (Entry *entry = histograms->entry; entry < histograms->entry + histograms->count; entry++) {
    const HistogramRoom room = histogram_plan(&entry->histogram, simulation);
    all.counts += room.counts + room.edges + (int64_t)(sizeof(Outliers) / sizeof(int64_t));
    if (entry_is_average(entry)) all.sums += room.sums;
    if (!entry_is_average(entry)) common = max_long(common, room.sums);
  }
  int64_t *device = memory_take(memory, PURPOSE_OUTPUT, SPACE_DEVICE, all.counts, sizeof *device);
  int64_t *sums =
      memory_take(memory, PURPOSE_OUTPUT, SPACE_PINNED, common + all.sums, sizeof *sums);
  if (memory->counting) return;

  int64_t *own_sums = sums + common;
  for (Entry *entry = histograms->entry; entry < histograms->entry + histograms->count; entry++) {
    Histogram *histogram = &entry->histogram;
    const HistogramRoom room = histogram_plan(histogram, simulation);
    histogram->binning.grows = entry->growth == GROWTH_MOMENTUM;
    histogram->binning.counts = device;
    histogram->edges = (double *)(device + room.counts);
    histogram->binning.outliers = (Outliers *)(histogram->edges + room.edges);
    device = (int64_t *)(histogram->binning.outliers + 1);
    histogram->sums = entry_is_average(entry) ? own_sums : sums;
    if (entry_is_average(entry)) own_sums += room.sums;
  }
}

void histograms_create(Histograms *histograms, Memory *memory, const Simulation *simulation) {
  const Deck *deck = simulation->deck;
  const int most = deck->species_count * (MOST_DEFAULTS + deck->histograms.count);
  histograms->entry = memory_take(memory, PURPOSE_OUTPUT, SPACE_TABLE, most, sizeof(Entry));
  histograms->count = 0;
  for (int s = 0; s < deck->species_count; s++) {
    histograms->count += list_species(deck, s, histograms->entry + histograms->count);
    histograms->half_range[s] = first_half_range(deck, s);
  }
  share_out_memory(histograms, memory, simulation);
}

// Counting.

// Whether a step is among the last few up to the next scheduled dump, which an average is over.
static bool is_averaged_step(const Entry *entry, const Deck *deck, int64_t step) {
  const Interval interval = deck->phase_space.interval;
  return entry_is_average(entry) &&
         interval_count(interval, deck, step + entry->histogram.deck.average_steps - 1) >
             interval_count(interval, deck, step);
}

bool histograms_select(Histograms *histograms, const Simulation *simulation, bool last) {
  const Deck *deck = simulation->deck;
  const int64_t step = simulation->step;
  const bool due[SHELVES] = {series_due(SERIES_PHASE_SPACE, deck, step, last),
                             series_due(SERIES_SPECTRA, deck, step, last)};
  bool any = false;
  for (Entry *entry = histograms->entry; entry < histograms->entry + histograms->count; entry++)
    any |= entry->wanted = due[entry->shelf] || is_averaged_step(entry, deck, step);
  return any;
}

static void follow_half_range(Entry *entry, double half_range) {
  double *range = entry->histogram.deck.range[1];
  if (entry->growth == GROWTH_MOMENTUM) range[0] = -half_range, range[1] = half_range;
  if (entry->growth == GROWTH_ENERGY) range[1] = energy_limit(half_range);
}

_Static_assert(sizeof(BinningPass) <= 4000, "too large for the arguments of a kernel");

static void launch(BinningPass *pass) {
  bool plain = true;
  for (int h = 0; h < pass->count; h++)
    plain = plain && !pass->binning[h].needs_field && pass->binning[h].boost.v[0] == 0;
  if (pass->count) (plain ? bin_particles_plainly : bin_particles)(pass, store_teams(&pass->store));
  pass->count = 0;
}

// Returns the largest component of u that a growing range missed on any rank, or 0.
static float count_species(Histograms *histograms, int species, double half_range,
                           const Simulation *simulation, const Shock *shock,
                           const Staging *staging) {
  const Entry *end = histograms->entry + histograms->count;
  BinningPass pass = {.grid = simulation->store.grid,
                      .store = simulation->store,
                      .fields = simulation->fields,
                      .species = species};
  for (Entry *entry = histograms->entry; entry < end; entry++) {
    if (!entry->wanted || entry->histogram.species != species) continue;
    follow_half_range(entry, half_range);
    histogram_aim(&entry->histogram, simulation, shock, staging);
    pass.binning[pass.count++] = entry->histogram.binning;
    if (pass.count == BINNINGS_PER_PASS) launch(&pass);
  }
  launch(&pass);

  float largest = 0;
  for (const Entry *entry = histograms->entry; entry < end; entry++) {
    const Binning *binning = &entry->histogram.binning;
    if (!entry->wanted || entry->histogram.species != species || !binning->grows) continue;
    Outliers outliers;
    device_copy(&outliers, binning->outliers, sizeof outliers);
    // The float may have been rounded down onto the end of the range.
    if (outliers.largest_value > 0)
      largest = fmaxf(largest, fmaxf(outliers.largest_value, 2 * (float)half_range));
  }
  MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_FLOAT, MPI_MAX, MPI_COMM_WORLD);
  return largest;
}

static bool needs_shock(const Histograms *histograms) {
  for (const Entry *entry = histograms->entry; entry < histograms->entry + histograms->count;
       entry++) {
    const HistogramDeck *deck = &entry->histogram.deck;
    if (entry->wanted && (deck->follow_shock || deck->frame == FRAME_SHOCK)) return true;
  }
  return false;
}

void histograms_count(Histograms *histograms, const Simulation *simulation, Tracker *tracker,
                      const Staging *staging) {
  const Deck *deck = simulation->deck;
  const Shock shock = needs_shock(histograms) ? tracker_look(tracker, simulation) : (Shock){0};
  for (int s = 0; s < deck->species_count; s++) {
    double half_range = histograms->half_range[s];
    for (float missed;
         (missed = count_species(histograms, s, half_range, simulation, &shock, staging)) > 0;)
      while (half_range < missed) half_range *= 2;
    // A dump that only the end of this job calls for must not widen the ranges of later ones.
    if (series_due(SERIES_PHASE_SPACE, deck, simulation->step, false))
      histograms->half_range[s] = half_range;
  }
  for (Entry *entry = histograms->entry; entry < histograms->entry + histograms->count; entry++)
    if (entry->wanted && entry_is_average(entry))
      histogram_gather(&entry->histogram, &simulation->domain, staging);
}

void histograms_write(Histograms *histograms, Shelf shelf, Dump *dump, const Simulation *simulation,
                      const Staging *staging) {
  const Deck *deck = simulation->deck;
  const bool scheduled = series_due(SERIES_PHASE_SPACE, deck, simulation->step, false);
  for (Entry *entry = histograms->entry; entry < histograms->entry + histograms->count; entry++) {
    if (entry->shelf != shelf) continue;
    Histogram *histogram = &entry->histogram;
    if (!entry_is_average(entry)) {
      histogram_clear_sums(histogram);
      histogram_gather(histogram, &simulation->domain, staging);
    }
    histogram_write(histogram, dump, staging);
    // An average that the end of this job cuts short is completed by the next job.
    if (entry_is_average(entry) && (scheduled || !is_averaged_step(entry, deck, simulation->step)))
      histogram_clear_sums(histogram);
  }
}
