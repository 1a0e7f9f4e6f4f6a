// From a deck to its results.
#pragma once

#include "base/report.h"
#include "run/options.h"

// Collective.
Status job_run(const Options *options);
