// history.csv: one row of totals at a time.
#pragma once

#include "base/footprint.h"
#include "diagnostics/census.h"
#include "diagnostics/tracker.h"

typedef struct {
  double wall_seconds;
  Footprint footprint; // the largest over the ranks
  Shock shock;         // if the deck drives one
  double energy_error;
} RunState;

// Collective. Appends a row to the file in `folder`, after a header if the file is empty.
void history_write(const char *folder, const Census *census, const RunState *state,
                   const Simulation *simulation, const Staging *staging);

// Collective. Waits until the rows are on the disk.
void history_flush(const char *folder);

// Collective. Drops the rows after a step, and returns whether any are left.
bool history_rewind(const char *folder, int64_t last_step);
