// foreshock --doctor: checks the machine, the launcher, MPI and the GPUs, and says what to change.
#pragma once

#include "base/report.h"
#include "run/options.h"

// Collective. Fails if there is no GPU, or if any transport or the HDF5 write does.
Status doctor_run(const Options *options);
