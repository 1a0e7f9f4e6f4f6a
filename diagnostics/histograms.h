// The series of x-momentum phase space and of energy spectra. A rank holds only the bins of its
// own range of x.
#pragma once

#include "base/staging.h"
#include "diagnostics/measure.h"
#include "diagnostics/openpmd.h"
#include "run/simulation.h"

typedef struct {
  int64_t *device_counts, *host_counts;
  double half_range[MAX_SPECIES]; // of u: a power of two that only ever doubles
} Histograms;

void histograms_create(Histograms *histograms, Memory *memory, const Simulation *simulation);

// Collective.
void phase_space_write(Dump *dump, Histograms *histograms, const Simulation *simulation,
                       const Staging *staging);
void spectra_write(Dump *dump, const Histograms *histograms, const Simulation *simulation,
                   const Staging *staging);

double phase_space_bytes(const Deck *deck);
double spectra_bytes(const Deck *deck);
