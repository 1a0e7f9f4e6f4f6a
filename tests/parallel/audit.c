// Linked into a copy of the solver, whose calls to allocators come here first. At the end it prints
// the largest over ranks of each figure: allocations, how full the pool got, and the messages.
#include "base/ranks.h"
#include "run/progress.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef enum {
  HOST_BEFORE,
  DEVICE_BEFORE,
  HOST_IN_LOOP,
  DEVICE_IN_LOOP,
  POOL_SHARE,
  MOST_ROUNDS,
  PEERS,
  SENT_BYTES,
  LARGEST_MESSAGE,
  FIGURES
} Figure;

static const char *const NAMES[] = {"host_before",    "device_before", "host_in_loop",
                                    "device_in_loop", "pool_share",    "most_rounds",
                                    "peers",          "sent_bytes",    "largest_message"};

static double figures[FIGURES];
static int rounds; // since an exchange began

#define COUNTED(figure, type, name, parameters, ...)                                               \
  type counted_##name parameters {                                                                 \
    figures[figure]++;                                                                             \
    return name(__VA_ARGS__);                                                                      \
  }

COUNTED(HOST_IN_LOOP, void *, malloc, (size_t size), size)
COUNTED(HOST_IN_LOOP, void *, calloc, (size_t count, size_t size), count, size)
COUNTED(HOST_IN_LOOP, void *, realloc, (void *block, size_t size), block, size)
COUNTED(HOST_IN_LOOP, void *, aligned_alloc, (size_t align, size_t size), align, size)
COUNTED(HOST_IN_LOOP, int, posix_memalign, (void **to, size_t align, size_t size), to, align, size)
COUNTED(HOST_IN_LOOP, char *, strdup, (const char *text), text)
COUNTED(HOST_IN_LOOP, char *, strndup, (const char *text, size_t size), text, size)
COUNTED(HOST_IN_LOOP, void *, mmap,
        (void *at, size_t size, int access, int flags, int file, off_t from), at, size, access,
        flags, file, from)
COUNTED(HOST_IN_LOOP, int, MPI_Alloc_mem, (MPI_Aint size, MPI_Info info, void *to), size, info, to)

// Declared here, since only kernels are compiled with the runtime's headers.
#ifdef GPU_MALLOC
int GPU_MALLOC(void **to, size_t size);
#define COUNTED_EXPANDED(...) COUNTED(__VA_ARGS__)
COUNTED_EXPANDED(DEVICE_IN_LOOP, int, GPU_MALLOC, (void **to, size_t size), to, size)
#endif

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
#define WRAPPED(type, name, parameters)                                                            \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters

WRAPPED(void *, device_allocate, (size_t bytes)) {
  figures[DEVICE_IN_LOOP]++;
  return __real_device_allocate(bytes);
}

WRAPPED(void *, device_allocate_pinned, (size_t bytes)) {
  figures[DEVICE_IN_LOOP]++;
  return __real_device_allocate_pinned(bytes);
}

static void note_largest(Figure figure, double value) {
  figures[figure] = fmax(figures[figure], value);
}

WRAPPED(void, exchange_begin, (Exchange * exchange, const Plan *plan, const Store *store)) {
  rounds = 0;
  __real_exchange_begin(exchange, plan, store);
}

WRAPPED(void, transport_exchange, (Transport * transport, const Link *links, int count)) {
  rounds++;
  note_largest(PEERS, count);
  for (const Link *link = links; link < links + count; link++) {
    figures[SENT_BYTES] += (double)(link->send_to - link->send_from);
    note_largest(LARGEST_MESSAGE, (double)(link->send_to - link->send_from));
  }
  __real_transport_exchange(transport, links, count);
}

WRAPPED(void, store_settle, (Store * store)) {
  int free_pages;
  __real_store_settle(store);
  device_copy(&free_pages, store->free_count, sizeof free_pages);
  note_largest(POOL_SHARE, 1 - (double)free_pages / store->page_count);
  note_largest(MOST_ROUNDS, rounds);
}

// The first thing that the loop does.
WRAPPED(Progress, progress_start, (const Run *run)) {
  figures[HOST_BEFORE] = figures[HOST_IN_LOOP];
  figures[DEVICE_BEFORE] = figures[DEVICE_IN_LOOP];
  figures[HOST_IN_LOOP] = figures[DEVICE_IN_LOOP] = figures[SENT_BYTES] = 0;
  return __real_progress_start(run);
}

WRAPPED(void, simulation_stop, (Simulation * simulation)) {
  MPI_Allreduce(MPI_IN_PLACE, figures, FIGURES, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  for (Figure figure = 0; figure < FIGURES; figure++)
    say("audit %s %.9g", NAMES[figure], figures[figure]);
  __real_simulation_stop(simulation);
}
// NOLINTEND(bugprone-reserved-identifier)
