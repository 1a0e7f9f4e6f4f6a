// The injector: an open edge through which upstream plasma flows in, and which may recede.
//
// No charge ever crosses the edge, so Gauss's law needs no repair:
// - a particle that reaches it leaves, and an upstream particle of its species enters at that spot;
// - all species are supplied together, at the same points, every step;
// - each cell that the edge uncovers is loaded like the initial plasma.
// The supply is the upstream flux of the main ions, less what replacement has already brought.
// So ions that stream back are truly lost, and electrons leave a return current.
#pragma once

#include "grid/front.h"
#include "particles/store.h"

// Counts are of one species, per cell of the edge.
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

C_LINKAGE Injector injector_create(const Deck *deck);

// Replaces the escaped particles in transit, and adds the supply of the step after `step` to them.
C_LINKAGE void injector_supply(Injector *injector, const Deck *deck, const Store *store,
                               int64_t step);

// Collective. Every few steps, corrects the supply for the particles that escaped.
C_LINKAGE void injector_correct(Injector *injector, const Deck *deck, const Tally *tally,
                                int64_t step);

typedef struct {
  Grid grid;
  Store store;
  Population upstream[MAX_SPECIES];
  double mass[MAX_SPECIES];
  int64_t seed;
  Box edge; // this rank's last plane of plasma
  Supply supply;
  double depth; // in cells, that the plasma drifts in a step
} Injection;

DECLARE_KERNEL(inject_plasma, Injection, int64_t)
