// The CPU back end: the device is this rank's OpenMP threads, and all work is done when asked.
#include "backend/device.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const char device_backend[] = "cpu";
const bool device_is_host = true;

bool cpu_has_one_thread;

static char name[32] = "CPU";
static double stamps[DEVICE_STAMPS];

const char *device_open(int node_rank, int node_ranks) {
  (void)node_rank;
  // Ranks that the launcher did not bind would each start a thread on every core of the node.
  const int share = max_int((int)sysconf(_SC_NPROCESSORS_ONLN) / node_ranks, 1);
  if (!getenv("OMP_NUM_THREADS")) omp_set_num_threads(min_int(omp_get_max_threads(), share));
  const int threads = omp_get_max_threads();
  cpu_has_one_thread = threads == 1;
  snprintf(name, sizeof name, "CPU, %d thread%s", threads, threads == 1 ? "" : "s");
  return NULL;
}

const char *device_name(void) { return name; }
DeviceState device_state(void) { return (DeviceState){.unified = true}; }
int device_teams(void) { return omp_get_max_threads(); }

void *device_allocate(size_t bytes) {
  enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };
  void *block;
  if (posix_memalign(&block, bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE, bytes)) return NULL;
  // Pages of particles lie scattered over the pool, which would thrash the TLB.
  if (bytes >= HUGE_PAGE) madvise(block, bytes, MADV_HUGEPAGE);
  device_zero(block, bytes);
  return block;
}

void *device_allocate_pinned(size_t bytes) { return device_allocate(bytes); }
void device_free(void *block) { free(block); }
void device_free_pinned(void *block) { free(block); }

void device_zero(void *block, size_t bytes) {
  const size_t piece = 1 << 18;
#pragma omp parallel for if (bytes > piece)
  for (size_t start = 0; start < bytes; start += piece)
    memset((char *)block + start, 0, bytes - start < piece ? bytes - start : piece);
}

void device_copy(void *to, const void *from, size_t bytes) { memcpy(to, from, bytes); }
void device_copy_aside(void *to, const void *from, size_t bytes) { memcpy(to, from, bytes); }
void device_wait(void) {}
void device_mark(void) {}
void device_wait_for_mark(void) {}
void device_wait_aside(void) {}
void device_branch(void) {}
void device_leave_branch(void) {}
void device_merge_branch(void) {}

void device_stamp(int stamp) { stamps[stamp] = omp_get_wtime(); }

double device_seconds_between(int first_stamp, int second_stamp) {
  return stamps[second_stamp] - stamps[first_stamp];
}
