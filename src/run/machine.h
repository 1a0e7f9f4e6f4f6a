// This rank's share of its node and its GPU.
#pragma once

#include "base/footprint.h"

#include <stdbool.h>

typedef struct {
  int node_rank, node_ranks;
  int device_ranks;  // that share this rank's GPU
  bool unified;      // host and device draw on one memory
  const char *fault; // why the GPU could not be opened, or NULL

  // Bytes for one rank, before Foreshock takes any.
  int64_t runtime_host, runtime_device;        // that MPI and the GPU runtime hold
  int64_t node_room, cgroup_room, device_room; // that are free
} Machine;

// Collective. Without `open_device`, a GPU's figures are typical ones and its room is unlimited.
Machine machine_inspect(bool open_device);
