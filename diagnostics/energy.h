// The energy budget: what the box holds, against what it began with and what has crossed its sides.
#pragma once

#include "diagnostics/census.h"

// The fields' flows are sampled at every such step, which spares most steps a kernel.
enum { FIELD_FLOW_PERIOD = 4 };

typedef struct {
  double initial; // the only state: the excess over the upstream field at step 0, over all cells
  double noticed_share; // of the last notice of this job
} Ledger;

// After each step. Adds to the tally what the open sides let in and their layers absorb.
void energy_tally_fields(const Simulation *simulation);

// What the budget fails to explain, over the energy in the box. The first census is of step 0.
double energy_error(Ledger *ledger, const Census *census, const Simulation *simulation);

// Says so when energetic particles have carried a notable share out through the injector.
void energy_notice_escape(Ledger *ledger, const Census *census, const Simulation *simulation);
