// summary.json
#pragma once

#include "run/run.h"

// Collective.
void summary_write(const Run *run, Status status);
