// Set-ups that are known to crash, leak or crawl, and the change to make for each.
#pragma once

#include "backend/device.h"
#include "run/machine.h"

// What one rank knows of its job. The environment is read directly.
typedef struct {
  Machine machine;
  DeviceState device; // with a total of 0 on a CPU
  const char *mpi_version;
  bool amd;
  bool gtl_loaded; // Cray's GPU transport library
  int ranks;
  int threads, cores; // that this rank starts, and may run on
} Circumstances;

enum { TRAP_COUNT = 10 };

// What to change, or NULL where the job is clear of that trap.
const char *trap_advice(int trap, const Circumstances *job);
