// The memory and disk that a run will need, and whether the machine has them.
#pragma once

#include "run/run.h"

// Collective. Prints the forecast for `ranks` ranks, in full for a dry run, and sets
// run->forecast_bytes. Refuses a run that cannot fit, and names a number of ranks that would do.
void budget_approve(Run *run, const Deck *deck, int ranks, bool dry_run);
