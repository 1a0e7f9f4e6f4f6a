// The injector: an open edge through which upstream plasma flows in, and which may recede.
//
// No charge ever crosses the edge, so Gauss's law needs no repair:
// - a particle that reaches it leaves, and an upstream particle of its species enters at that spot;
// - all species are supplied together, at the same points, every step;
// - each cell that the edge uncovers is loaded with the plasma of that step.
// The supply is the upstream flux of the main ions, less what replacement has already brought.
// So ions that stream back are truly lost, and electrons leave a return current.
#pragma once

#include "grid/front.h"
#include "particles/store.h"

// Counts are of one species, per cell of the edge. Where a generator varies the inflow, they are
// those of the deck's plasma with the same surplus, and the same correction of its speed.
typedef struct {
  double supplied; // since step 0
  double rate;     // per step, until the next correction
} Supply;

typedef struct {
  Supply supply;
  int ion;                 // the species
  double net_flux, influx; // per step, of that species in the upstream plasma
  double edge_cells;
} Injector;

INLINE double speed_towards_wall(const Population *gas) {
  const double *u = gas->drift;
  return -u[0] / sqrt(1 + u[0] * u[0] + u[1] * u[1] + u[2] * u[2]);
}

C_LINKAGE Injector injector_create(const Deck *deck);

// Replaces the escaped particles in transit, and adds the supply of the step after `step` to them.
C_LINKAGE void injector_supply(Injector *injector, const Deck *deck, const Store *store,
                               int64_t step);

// Collective. Every few steps, corrects the supply for the particles that escaped.
C_LINKAGE void injector_correct(Injector *injector, const Deck *deck, const Tally *tally,
                                int64_t step);
