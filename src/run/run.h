// One job of a run: all that it holds, and its loop.
#pragma once

#include "base/report.h"
#include "checkpoint/checkpoint.h"
#include "diagnostics/census.h"
#include "run/alarm.h"
#include "run/watchdog.h"

typedef struct {
  Simulation simulation;
  Output output;
  CheckpointWriter checkpoint;
  Memory memory;
  const char *folder;
  Machine machine;
  Watchdog watchdog;
  Alarm alarm;
  int64_t first_step, last_step;
  int64_t forecast_bytes;
  double start_time; // of the process, by MPI_Wtime
  Census census;     // the latest
  double load_seconds, loop_seconds;
} Run;

// Takes, or only counts, the memory of one rank from `run->first_step` to `run->last_step`; see
// domain_create. `run` must not move.
void run_create(Run *run, const Deck *deck, int rank, int ranks, bool counting);

// Collective. Steps to the end or to an early stop, and writes all output on the way. A run that
// has `resumed` has written that of its first step before.
Status run_loop(Run *run, bool resumed);

// Collective. A row for the present step.
void run_write_history(Run *run);

// Collective. Moved since this process started.
int64_t run_particle_steps(const Run *run);

// Collective.
Footprint run_footprint(const Run *run);
