// Foreshock allocates nothing in its loop, but MPI, HDF5 and the GPU runtime may. The watchdog
// says what grows and how fast, and asks for a stop before the system would kill the run.
//
// A leak sets new highs again and again. A first dump, or another job that starts, does so once or
// twice, so the two largest rises of a gauge never count.
#pragma once

#include "deck/deck.h"
#include "run/machine.h"

typedef enum { GAUGE_HOST, GAUGE_GPU, GAUGE_NODE, GAUGE_COUNT } GaugeKind;

// In bytes.
typedef struct {
  int64_t first, high;
  int64_t largest_rise[3]; // in falling order
  int64_t rises;
  int64_t reported, reported_step; // the steady growth at the last warning
} Gauge;

// Starts zeroed.
typedef struct {
  Gauge gauge[GAUGE_COUNT];
  int64_t looks;
  int64_t first_step, next_step, quiet_until;
} Watchdog;

typedef enum { WATCH_CALM, WATCH_RISING, WATCH_WARN, WATCH_STOP } WatchLevel;

typedef struct {
  WatchLevel level;
  char text[384]; // from WATCH_WARN on
} Finding;

// One rank's look at its memory. `cap` is simulation.memory, and `cgroup` is from cgroup_room.
Finding watchdog_judge(Watchdog *watchdog, const Machine *machine, const Footprint *now,
                       int64_t cap, int64_t cgroup, int64_t step);

// Collective, after a step and its output. Returns true on all ranks if the run must stop.
bool watchdog_check(Watchdog *watchdog, const Deck *deck, const Machine *machine, int64_t step);
