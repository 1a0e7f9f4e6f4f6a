// The state of a run, and the step that advances it.
#pragma once

#include "exchange/balance.h"
#include "exchange/exchange.h"
#include "fields/drive.h"
#include "particles/advance.h"
#include "particles/injector.h"
#include "run/stopwatch.h"

typedef struct {
  Deck moving_deck; // a copy, whose Travel only the window changes
  const Deck *deck; // that copy
  int64_t step;     // E, B and positions are at this step, momenta half a step earlier
  Domain domain;
  Fields fields;
  Drive drive;
  Store store;
  Injector injector;
  Exchange exchange;
  Balancer balancer;
  Tally *tally; // on the device
  Stopwatch stopwatch;
} Simulation;

// Takes the memory of one rank for a span of steps; see domain_create. `simulation` must not move.
void simulation_create(Simulation *simulation, Memory *memory, const Deck *deck, int rank,
                       int ranks, int64_t first_step, int64_t last_step);

// All of these are collective. After simulation_start the box is empty, until simulation_load gives
// it its initial fields and particles.
void simulation_start(Simulation *simulation);
void simulation_load(Simulation *simulation);
void simulation_stop(Simulation *simulation);

void simulation_step(Simulation *simulation);

// Moves the cuts along x towards an even load, and returns whether they moved.
bool simulation_rebalance(Simulation *simulation);

// After the cuts have changed.
void simulation_plan_exchange(Simulation *simulation);

// Ends the run if a kernel has met a fault since the start.
void simulation_check(const Simulation *simulation);

// The same, after a look at every field and momentum: what passes is fit to be written.
void simulation_screen(const Simulation *simulation);

// Puts the filtered charge in the place of the last step's filtered current.
void simulation_filter_charge(Simulation *simulation);

// What the particle kernels need at the present step.
Advance simulation_advance(const Simulation *simulation);
