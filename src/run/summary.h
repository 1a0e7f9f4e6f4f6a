// summary.json
#pragma once

#include "run/run.h"

// Collective.
void summary_write(const Run *run, Status status);

// Collective. The step at which the run in `folder` ended normally; -1 if it has not.
int64_t summary_finished_step(const char *folder);
