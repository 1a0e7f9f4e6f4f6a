// backend/kernel.h on a CPU: a team is one OpenMP thread. kernel_gpu.h says what each name means.
#pragma once

#define KERNEL_INLINE INLINE
#define TEAM_SHARED _Alignas(64)

#include "backend/patches_cpu.h"

#include <omp.h>

enum { TEAM_SIZE = 1 };

KERNEL_INLINE int team_member(void) { return 0; }
KERNEL_INLINE void team_sync(void) {}
KERNEL_INLINE int64_t team_sum(int64_t value) { return value; }

#define TEAM_EACH_3D(place, part, nx, ny, nz)                                                      \
  for (int z = (part).lo[2]; z < (part).hi[2]; z++)                                                \
    for (int y = (part).lo[1]; y < (part).hi[1]; y++)                                              \
      for (int place[3] = {(part).lo[0], y, z}; place[0] < (part).hi[0]; place[0] += LANES)

// One lock for a tile costs far less than an atomic add for each of its cells.
#define TEAM_ACCUMULATES _Pragma("omp critical")

#define LAUNCH_EACH(i, total)                                                                      \
  for (int64_t i = (total)*team.index / team.count,                                                \
               i##_end = (total) * (team.index + 1) / team.count;                                  \
       i < i##_end; i++)

KERNEL_INLINE int team_add(int *shared, int value) {
  const int old = *shared;
  *shared += value;
  return old;
}

// A locked add is slow even uncontended, so a lone thread does without.
extern bool cpu_has_one_thread;

KERNEL_INLINE int atomic_add(int *target, int value) {
  return cpu_has_one_thread ? team_add(target, value)
                            : __atomic_fetch_add(target, value, __ATOMIC_RELAXED);
}

KERNEL_INLINE int team_claim(int *length, int k, int count, int *first) {
  if (k == 0) *first = atomic_add(length, count);
  return *first + k;
}

KERNEL_INLINE void accumulate(int *target, int value) {
  *target = (int)((unsigned)*target + (unsigned)value);
}

KERNEL_INLINE void atomic_or(int *target, int bits) {
  __atomic_fetch_or(target, bits, __ATOMIC_RELAXED);
}

KERNEL_INLINE void team_add_long(int64_t *shared, int64_t value) {
  *shared = (int64_t)((uint64_t)*shared + (uint64_t)value);
}

KERNEL_INLINE void atomic_add_long(int64_t *target, int64_t value) {
  if (cpu_has_one_thread)
    team_add_long(target, value);
  else if (value)
    __atomic_fetch_add(target, value, __ATOMIC_RELAXED);
}

KERNEL_INLINE void atomic_max(float *target, float value) {
  float old;
  __atomic_load(target, &old, __ATOMIC_RELAXED);
  while (value > old &&
         !__atomic_compare_exchange(target, &old, &value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    ;
}

// Each thread has a stretch of the teams, whose cells then stay in its cache from step to step.
typedef struct {
  _Alignas(128) int64_t next;
  int64_t end;
} TeamStretch;

// Gives -1 once all are taken. A thread that has `finished` its own stretch helps with the others.
static inline int64_t take_team(TeamStretch *stretches, int count, int *finished) {
  for (; *finished < count; ++*finished) {
    TeamStretch *stretch = &stretches[(omp_get_thread_num() + *finished) % count];
    const int64_t index = __atomic_fetch_add(&stretch->next, 1, __ATOMIC_RELAXED);
    if (index < stretch->end) return index;
  }
  return -1;
}

#define TEAM_KERNEL(name, Args)                                                                    \
  TEAM_BODY(name, Args);                                                                           \
  void FOR_THIS_DIM(name)(const Args *args, int64_t teams) {                                       \
    const int threads = teams > 1 ? omp_get_max_threads() : 1;                                     \
    TeamStretch stretches[threads];                                                                \
    for (int k = 0; k < threads; k++)                                                              \
      stretches[k] = (TeamStretch){teams * k / threads, teams * (k + 1) / threads};                \
    _Pragma("omp parallel if (threads > 1)") {                                                     \
      const Args own = *args; /* which no store can alias */                                       \
      int finished = 0;                                                                            \
      for (int64_t t; (t = take_team(stretches, threads, &finished)) >= 0;)                        \
        name##_body(&own, (Team){t, teams});                                                       \
    }                                                                                              \
  }                                                                                                \
  TEAM_BODY(name, Args)

// Threads take strips this long, row after row, so that stencils across rows hit the cache.
enum { STRIP = 1024 };

#define CELL_KERNEL(name, Args)                                                                    \
  CELL_BODY(name, Args);                                                                           \
  void FOR_THIS_DIM(name)(const Args *args, Box box) {                                             \
    _Pragma("omp parallel if (box_volume(&box) > STRIP)") {                                        \
      const Args own = *args;                                                                      \
      _Pragma(                                                                                     \
          "omp for collapse(3) nowait") for (int x = box.lo[0]; x < box.hi[0];                     \
                                             x +=                                                  \
                                             STRIP) for (int z = box.lo[2]; z < box.hi[2];         \
                                                         z++) for (int y = box.lo[1];              \
                                                                   y < box.hi[1];                  \
                                                                   y++) for (int cell[3] = {x, y,  \
                                                                                            z};    \
                                                                             cell[0] <             \
                                                                             min_int(x + STRIP,    \
                                                                                     box.hi[0]);   \
                                                                             cell[0] += LANES)     \
          name##_body(&own, cell, min_int(box.hi[0] - cell[0], LANES));                            \
    }                                                                                              \
  }                                                                                                \
  CELL_BODY(name, Args)
