// All the histograms of a run: the default phase space, the deck's own and the spectra.
#pragma once

#include "diagnostics/histogram.h"

typedef enum { SHELF_PHASE_SPACE, SHELF_SPECTRA, SHELVES } Shelf; // the series that it goes in

// How the range of a default histogram follows its species.
typedef enum { GROWTH_NONE, GROWTH_MOMENTUM, GROWTH_ENERGY } Growth;

typedef struct {
  Histogram histogram;
  Shelf shelf;
  Growth growth;
  int number;  // among the deck's own, from 1; 0 for a default one
  bool wanted; // at the present step
} Entry;

typedef struct {
  Entry *entry;
  int count;
  double half_range[MAX_SPECIES]; // of u: a power of two that only ever doubles
} Histograms;

void histograms_create(Histograms *histograms, Memory *memory, const Simulation *simulation);

// Marks those that are written or averaged at the present step, and returns whether there are any.
bool histograms_select(Histograms *histograms, const Simulation *simulation, bool last);

// Collective. Counts the marked ones, and adds to the averages.
void histograms_count(Histograms *histograms, const Simulation *simulation, Tracker *tracker,
                      const Staging *staging);

// Collective. After histograms_count.
void histograms_write(Histograms *histograms, Shelf shelf, Dump *dump, const Simulation *simulation,
                      const Staging *staging);

// Of one dump.
double histograms_bytes(const Deck *deck, Shelf shelf);

// Whether its sums outlast a step.
static inline bool entry_is_average(const Entry *entry) {
  return entry->histogram.deck.average_steps > 1;
}
