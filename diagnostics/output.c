#include "diagnostics/output.h"

#include "diagnostics/particle_dump.h"

const char *series_name(Series series) {
  static const char *const names[] = {"fields", "phase_space", "particles", "spectra", "profiles"};
  return names[series];
}

// NULL for a series that is switched off.
static const Interval *series_interval(Series series, const Deck *deck) {
  switch (series) {
  case SERIES_FIELDS:
    return deck->fields.enable ? &deck->fields.interval : NULL;
  case SERIES_PHASE_SPACE:
    return deck->phase_space.enable ? &deck->phase_space.interval : NULL;
  case SERIES_PARTICLES:
    return deck->particles.enable ? &deck->particles.interval : NULL;
  case SERIES_PROFILES:
    return deck->profiles.enable ? &deck->profiles.interval : NULL;
  default:
    return deck->spectra.enable ? &deck->spectra.interval : NULL;
  }
}

// How many intervals have passed. A step that misses a multiple only by rounding is on it.
static double intervals_until(Interval interval, const Deck *deck, int64_t step) {
  if (interval.time > 0) return floor(((double)step + 1e-6) * deck->dt / interval.time);
  const int64_t whole = interval.steps > 0 ? step / interval.steps : 0;
  return (double)whole;
}

int64_t interval_count(Interval interval, const Deck *deck, int64_t step) {
  return (int64_t)fmax(fmin(intervals_until(interval, deck, step), (double)step), 0);
}

bool interval_due(Interval interval, const Deck *deck, int64_t step) {
  return step == 0 ||
         intervals_until(interval, deck, step) > intervals_until(interval, deck, step - 1);
}

bool series_due(Series series, const Deck *deck, int64_t step, bool last) {
  const Interval *interval = series_interval(series, deck);
  return interval && (last || interval_due(*interval, deck, step));
}

void output_create(Output *output, Memory *memory, const Simulation *simulation) {
  const Deck *deck = simulation->deck;
  const double particles = simulation->domain.max_particles / deck->species_count;
  output->staging = staging_create(memory, particles * sizeof(Particle));
  output->ledger = (Ledger){0};
  sampler_create(&output->sampler, memory, simulation);
  histograms_create(&output->histograms, memory, simulation);
  tracker_create(&output->tracker, memory, simulation);
  exporter_create(&output->exporter, memory, &simulation->store);
}

void output_observe(Output *output, Simulation *simulation, bool last) {
  energy_tally_fields(simulation);
  const bool tracks = tracker_due(simulation);
  const bool counts = histograms_select(&output->histograms, simulation, last);
  if (!tracks && !counts) return;
  stopwatch_begin(&simulation->stopwatch, STAGE_HISTORY);
  simulation_check(simulation); // broken lists must not be walked
  if (tracks) tracker_look(&output->tracker, simulation);
  if (!counts) return;
  stopwatch_begin(&simulation->stopwatch, STAGE_HISTOGRAMS);
  histograms_count(&output->histograms, simulation, &output->tracker, &output->staging);
}

void output_write(Output *output, Series series, Simulation *simulation, const char *folder) {
  const Staging *staging = &output->staging;
  Dump dump;
  dump_open(&dump, simulation->deck, folder, series_name(series), simulation->step);
  if (series == SERIES_FIELDS)
    field_dump_write(&dump, simulation, &output->sampler, SPREAD_SMOOTHED, staging);
  if (series == SERIES_PROFILES)
    field_dump_write(&dump, simulation, &output->sampler, SPREAD_PLANES, staging);
  if (series == SERIES_PHASE_SPACE)
    histograms_write(&output->histograms, SHELF_PHASE_SPACE, &dump, simulation, staging);
  if (series == SERIES_PARTICLES)
    particle_dump_write(&dump, simulation, &output->exporter, staging);
  if (series == SERIES_SPECTRA)
    histograms_write(&output->histograms, SHELF_SPECTRA, &dump, simulation, staging);
  dump_close(&dump);
}

double series_forecast(Series series, const Deck *deck, int64_t last_step) {
  enum { METADATA_BYTES = 20000 };
  const Interval *interval = series_interval(series, deck);
  if (!interval) return 0;
  const double dumps = (double)interval_count(*interval, deck, last_step) + 1 +
                       !interval_due(*interval, deck, last_step);
  const double particles = (most_particles(deck, 0) + most_particles(deck, last_step)) / 2;
  const double each = series == SERIES_FIELDS        ? field_dump_bytes(deck, SPREAD_SMOOTHED)
                      : series == SERIES_PROFILES    ? field_dump_bytes(deck, SPREAD_PLANES)
                      : series == SERIES_PHASE_SPACE ? histograms_bytes(deck, SHELF_PHASE_SPACE)
                      : series == SERIES_PARTICLES   ? particle_dump_bytes(deck, particles)
                                                     : histograms_bytes(deck, SHELF_SPECTRA);
  return dumps * (each + METADATA_BYTES);
}
