// The device as host code sees it: a GPU, or this rank's CPU cores. Work is queued in order, and a
// failing call ends the run.
#pragma once

#include "base/types.h"

C_LINKAGE const char device_backend[]; // "cpu", "hip" or "cuda"
C_LINKAGE const bool device_is_host;

// Picks a device by the rank's place among those on its node. Returns NULL, or why it could not.
// A second call changes nothing.
C_LINKAGE const char *device_open(int node_rank, int node_ranks);
C_LINKAGE const char *device_name(void);

typedef struct {
  char address[32];    // on the PCI bus; tells the devices of a node apart
  int visible;         // devices that this rank could choose from
  bool unified;        // shares one memory with the host, as an APU does
  int64_t used, total; // bytes, by all processes, as the runtime reports them; 0 on a CPU
} DeviceState;
C_LINKAGE DeviceState device_state(void);

// Teams enough to fill the device.
C_LINKAGE int device_teams(void);

// Zeroed blocks, or NULL. Only base/memory.c calls these.
C_LINKAGE void *device_allocate(size_t bytes);
C_LINKAGE void *device_allocate_pinned(size_t bytes);
C_LINKAGE void device_free(void *block);
C_LINKAGE void device_free_pinned(void *block);

C_LINKAGE void device_zero(void *block, size_t bytes);

// Copies between any two spaces after all queued work, and waits for it.
C_LINKAGE void device_copy(void *to, const void *from, size_t bytes);
C_LINKAGE void device_wait(void);

// To talk to other ranks while kernels run: set a mark, queue more work, wait for the mark alone,
// and copy beside the queue.
C_LINKAGE void device_mark(void);
C_LINKAGE void device_wait_for_mark(void);
C_LINKAGE void device_copy_aside(void *to, const void *from, size_t bytes);
C_LINKAGE void device_wait_aside(void);

// Work queued on a branch may run beside what is queued between leaving and merging it.
C_LINKAGE void device_branch(void);
C_LINKAGE void device_leave_branch(void);
C_LINKAGE void device_merge_branch(void);

// Stamps record when the queue reaches them. Read them only after a wait.
enum { DEVICE_STAMPS = 512 };
C_LINKAGE void device_stamp(int stamp);
C_LINKAGE double device_seconds_between(int first_stamp, int second_stamp);

// Declares a kernel: `name_1d` to `name_3d`, which backend/kernel.h defines, and `name`, which
// picks one by args->grid.dim. The extent is a count of teams or a Box of cells.
#define DECLARE_KERNEL(name, Args, Extent)                                                         \
  C_LINKAGE void name##_1d(const Args *args, Extent extent);                                       \
  C_LINKAGE void name##_2d(const Args *args, Extent extent);                                       \
  C_LINKAGE void name##_3d(const Args *args, Extent extent);                                       \
  static inline void name(const Args *args, Extent extent) {                                       \
    const int dim = args->grid.dim;                                                                \
    (dim == 1 ? name##_1d : dim == 2 ? name##_2d : name##_3d)(args, extent);                       \
  }
