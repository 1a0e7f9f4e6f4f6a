// Foreshock allocates nothing in its loop, but MPI, HDF5 and the GPU runtime may. The watchdog
// says what grows and how fast, and asks for a stop before the system would kill the run.
#pragma once

#include "deck/deck.h"
#include "run/machine.h"

typedef struct {
  Footprint first, last;
  int64_t first_step;
  int64_t reported_growth;
  bool started;
} Watchdog;

// Collective, after a step and its output. Returns true on all ranks if the run must stop.
bool watchdog_check(Watchdog *watchdog, const Deck *deck, const Machine *machine, int64_t step);
