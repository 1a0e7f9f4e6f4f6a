#include "run/machine.h"

#include "backend/device.h"
#include "base/ranks.h"

static int count_ranks_on_device(MPI_Comm node) {
  const DeviceState state = device_state();
  uint64_t hash = 0;
  for (const char *c = state.address; *c; c++) hash = hash_add(hash, (uint64_t)*c);
  MPI_Comm sharing;
  int count;
  MPI_Comm_split(node, (int)(hash >> 33), 0, &sharing);
  MPI_Comm_size(sharing, &count);
  MPI_Comm_free(&sharing);
  return count;
}

Machine machine_inspect(bool open_device) {
  Machine machine = {0};
  MPI_Comm node;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &machine.node_rank);
  MPI_Comm_size(node, &machine.node_ranks);
  if (open_device || device_is_host)
    machine.fault = device_open(machine.node_rank, machine.node_ranks);
  machine.device_ranks = count_ranks_on_device(node);
  MPI_Barrier(node); // every runtime on the node has started

  const DeviceState state = device_state();
  const Footprint footprint = footprint_measure(0);
  machine.unified = state.unified;
  machine.runtime_host = footprint.resident;
  machine.runtime_device = state.used / machine.device_ranks;
  machine.node_room = footprint.node_available / machine.node_ranks;
  machine.cgroup_room = cgroup_room() / machine.node_ranks;
  machine.device_room = state.total ? (state.total - state.used) / machine.device_ranks : INT64_MAX;
  if (!device_is_host && !open_device) {
    machine.runtime_host += 200 << 20;
    machine.runtime_device = 550 << 20;
  }
  MPI_Barrier(node); // and has been measured, before any rank allocates
  MPI_Comm_free(&node);
  return machine;
}
