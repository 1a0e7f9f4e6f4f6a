// The HIP and CUDA back ends. Only plain allocations: no pools, nothing managed, no XNACK.
#include "backend/gpu_runtime.h"

#include "backend/device.h"
extern "C" {
#include "base/report.h"
}

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) gpu_check(GPU(call), #call)

const char device_backend[] = GPU_BACKEND;
const bool device_is_host = false;

GPU(Stream_t) gpu_stream;
GPU_PROPERTIES gpu_properties;
static GPU(Stream_t) main_stream, branch_stream, side_stream;
static GPU(Event_t) mark, junction, stamps[DEVICE_STAMPS];
static DeviceState state;

void gpu_check(GPU(Error_t) error, const char *what) {
  if (error != GPU(Success))
    fail_alone("the GPU failed in %s: %s; check the node with --doctor, then use --restart", what,
               GPU(GetErrorString)(error));
}

const char *device_open(int node_rank, int node_ranks) {
  (void)node_ranks;
  if (gpu_stream) return NULL;
  // Otherwise a kernel takes its memory at its first launch, which may be hours into the run.
  setenv("CUDA_MODULE_LOADING", "EAGER", 0);
  setenv("HIP_ENABLE_DEFERRED_LOADING", "0", 0);

  const GPU(Error_t) error = GPU(GetDeviceCount)(&state.visible);
  if (error != GPU(Success)) return GPU(GetErrorString)(error);
  const int device = node_rank % state.visible;
  CHECK(SetDevice(device));
#ifdef __CUDACC__
  // By default every thread gets 1 KiB, a quarter GiB in all. Only the maths library uses any.
  CHECK(DeviceSetLimit(cudaLimitStackSize, 64));
#endif
  CHECK(GetDeviceProperties(&gpu_properties, device));
  CHECK(DeviceGetPCIBusId(state.address, sizeof state.address, device));
  state.unified = gpu_properties.integrated;

  // A branch holds short kernels that mostly wait, so they go first and the long ones fill in.
  int lowest, highest;
  CHECK(DeviceGetStreamPriorityRange(&lowest, &highest));
  CHECK(StreamCreateWithPriority(&branch_stream, GPU(StreamNonBlocking), highest));
  CHECK(StreamCreateWithFlags(&main_stream, GPU(StreamNonBlocking)));
  gpu_stream = main_stream;
  CHECK(EventCreateWithFlags(&junction, GPU(EventDisableTiming)));
  CHECK(StreamCreateWithFlags(&side_stream, GPU(StreamNonBlocking)));
  CHECK(EventCreateWithFlags(&mark, GPU(EventDisableTiming)));
  for (int s = 0; s < DEVICE_STAMPS; s++) CHECK(EventCreate(&stamps[s]));
  return NULL;
}

const char *device_name(void) { return gpu_stream ? gpu_properties.name : "GPU"; }

DeviceState device_state(void) {
  size_t free = 0, total = 0;
  if (gpu_stream) CHECK(MemGetInfo(&free, &total));
  state.used = (int64_t)(total - free);
  state.total = (int64_t)total;
  return state;
}

int device_teams(void) { return 8 * gpu_properties.multiProcessorCount; }

void *device_allocate(size_t bytes) {
  void *block;
  if (GPU(Malloc)(&block, bytes) != GPU(Success)) return NULL;
  device_zero(block, bytes);
  device_wait();
  return block;
}

void *device_allocate_pinned(size_t bytes) {
  void *block;
  if (GPU_ALLOCATE_PINNED(&block, bytes) != GPU(Success)) return NULL;
  return memset(block, 0, bytes);
}

void device_free(void *block) { CHECK(Free(block)); }
void device_free_pinned(void *block) { gpu_check(GPU_FREE_PINNED(block), "freeing host memory"); }
void device_zero(void *block, size_t bytes) { CHECK(MemsetAsync(block, 0, bytes, gpu_stream)); }

void device_copy(void *to, const void *from, size_t bytes) {
  CHECK(MemcpyAsync(to, from, bytes, GPU(MemcpyDefault), gpu_stream));
  device_wait();
}

void device_copy_aside(void *to, const void *from, size_t bytes) {
  CHECK(MemcpyAsync(to, from, bytes, GPU(MemcpyDefault), side_stream));
}

void device_wait(void) { CHECK(StreamSynchronize(gpu_stream)); }
void device_wait_aside(void) { CHECK(StreamSynchronize(side_stream)); }
void device_mark(void) { CHECK(EventRecord(mark, gpu_stream)); }
void device_wait_for_mark(void) { CHECK(EventSynchronize(mark)); }

static void stream_follow(GPU(Stream_t) follower, GPU(Stream_t) leader) {
  CHECK(EventRecord(junction, leader));
  CHECK(StreamWaitEvent(follower, junction, 0));
}

void device_branch(void) { stream_follow(gpu_stream = branch_stream, main_stream); }
void device_leave_branch(void) { gpu_stream = main_stream; }
void device_merge_branch(void) { stream_follow(main_stream, branch_stream); }

void device_stamp(int stamp) { CHECK(EventRecord(stamps[stamp], gpu_stream)); }

double device_seconds_between(int first_stamp, int second_stamp) {
  float milliseconds;
  CHECK(EventElapsedTime(&milliseconds, stamps[first_stamp], stamps[second_stamp]));
  return 1e-3 * milliseconds;
}
