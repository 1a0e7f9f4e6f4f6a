// Memory as the system reports it. No one figure tells all: a GPU's memory is not charged to the
// process or its cgroup, even where it is the node's own.
#pragma once

#include <stdint.h>

typedef struct {
  int64_t resident, peak_resident; // of this process
  int64_t device;                  // in use on this rank's GPU, by all processes
  int64_t planned;                 // what Foreshock itself has taken
  int64_t node_available, device_free;
} Footprint;

// Allocates nothing.
Footprint footprint_measure(int64_t planned);

// Collective: the worst of each figure.
Footprint footprint_worst(Footprint footprint);

// What is left under the limits of this process's cgroup and those above it; INT64_MAX for none.
int64_t cgroup_room(void);
