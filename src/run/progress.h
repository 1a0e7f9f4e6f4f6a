// The progress line: plain text, one line at a time, for a terminal and a job's log alike.
#pragma once

#include "run/run.h"

// As of the last line.
typedef struct {
  double start_time, time;
  int64_t step, particle_steps;
} Progress;

Progress progress_start(const Run *run);

// Collective. Prints a line if one is due: by diagnostics.interval, or else by the clock, which is
// read only where `may_read_clock`.
void progress_report(Progress *progress, const Run *run, bool may_read_clock);
