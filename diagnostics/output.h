// The HDF5 series of a run: when each is due, and the memory they share.
#pragma once

#include "diagnostics/energy.h"
#include "diagnostics/histograms.h"
#include "diagnostics/sampler.h"
#include "particles/export.h"

typedef enum {
  SERIES_FIELDS,
  SERIES_PHASE_SPACE,
  SERIES_PARTICLES,
  SERIES_SPECTRA,
  SERIES_PROFILES,
  SERIES_COUNT
} Series;

typedef struct {
  Staging staging;
  Sampler sampler;
  Histograms histograms;
  Tracker tracker;
  Ledger ledger;
  Exporter exporter;
} Output;

const char *series_name(Series series);

// Whether something falls on a step: step 0, and the first at or after each multiple.
bool interval_due(Interval interval, const Deck *deck, int64_t step);

// How often it does so after step 0, up to and including a step.
int64_t interval_count(Interval interval, const Deck *deck, int64_t step);

// Every series that is enabled is also due at the last step.
bool series_due(Series series, const Deck *deck, int64_t step, bool last);

void output_create(Output *output, Memory *memory, const Simulation *simulation);

// Collective. After every step, and before its dumps: tallies the fields' flows, tracks the shock,
// and counts the histograms that are due or being averaged.
void output_observe(Output *output, Simulation *simulation, bool last);

// Collective. Writes one dump into `folder`.
void output_write(Output *output, Series series, Simulation *simulation, const char *folder);

// The disk that a series takes up to a step, in bytes.
double series_forecast(Series series, const Deck *deck, int64_t last_step);
