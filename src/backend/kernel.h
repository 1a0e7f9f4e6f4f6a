// What kernels are written in. Each *.kernels.c is compiled once per dimension, with DIM defined,
// as C for CPUs or as HIP or CUDA.
//
// A team is a GPU block, or one CPU thread. Its members share TEAM_SHARED variables, split loops
// with TEAM_EACH and meet at team_sync. A member works on LANES particles or cells at once, held in
// `Reals` and `Ints`: scalars on a GPU, vectors on a CPU. Contraction is off, so a formula rounds
// alike wherever it is inlined; lane_fma asks for the fused operation.
//
//   TEAM_KERNEL(name, Args) { ... }   sees `args` and `team`; launched with a count of teams
//   CELL_KERNEL(name, Args) { ... }   sees `args`, and `lanes` cells along x starting at `cell`;
//                                     launched with a Box
#pragma once

#include "base/types.h"

typedef struct {
  int64_t index, count;
} Team;

#define PASTE_DIM(name, dim) name##_##dim##d
#define EXPAND_DIM(name, dim) PASTE_DIM(name, dim)
#define FOR_THIS_DIM(name) EXPAND_DIM(name, DIM)

#define TEAM_BODY(name, Args)                                                                      \
  KERNEL_INLINE void name##_body(const Args *args, __attribute__((unused)) Team team)
#define CELL_BODY(name, Args)                                                                      \
  KERNEL_INLINE void name##_body(const Args *args, const int cell[3], int lanes)

// Splits [0, count) among the members of a team: one at a time, or LANES at a time.
#define TEAM_EACH(i, count) for (int i = team_member(); i < (count); i += TEAM_SIZE)
#define TEAM_EACH_LANES(i, count)                                                                  \
  for (int i = team_member() * LANES; i < (count); i += TEAM_SIZE * LANES)

#define FLOAT_EXPONENT 0x7f800000

#if ON_GPU
#include "backend/kernel_gpu.h"
#else
#include "backend/kernel_cpu.h"
#endif

#include "backend/device.h"

KERNEL_INLINE bool team_leader(void) { return team_member() == 0; }

// The lanes that come before `end`, of those counted from `first`, which itself does.
KERNEL_INLINE Ints lanes_before(int end, int first) {
  return LANES == 1 ? lane_ints(1) : first + lane_numbers() < end;
}

KERNEL_INLINE bool lane_any(Ints mask) { return lane_bits(mask); }

// For a kernel that takes one cell at a time.
KERNEL_INLINE real lane_first(Reals values) {
  real lanes[LANES];
  lane_store(lanes, values, LANES);
  return lanes[0];
}

KERNEL_INLINE Ints lane_clamp(Ints value, int low, int high) {
  return lane_min(lane_max(value, lane_ints(low)), lane_ints(high));
}

// Component c of a x b.
KERNEL_INLINE Reals lane_cross(const Reals a[3], const Reals b[3], int c) {
  const int next = (c + 1) % 3, last = (c + 2) % 3;
  return lane_fma(a[next], b[last], -(a[last] * b[next]));
}
