// backend/kernel.h on a GPU. Nothing here assumes the width of a wavefront.
#pragma once

#include "backend/gpu_runtime.h"
#include "grid/grid.h"

#define KERNEL_INLINE static __device__ __forceinline__
#define TEAM_SHARED __shared__

// A member takes GROUPS of lanes through each stage of a long formula before the next stage.
enum {
  LANES = 1,
  GROUPS = 1,
  PAGES_AHEAD = 4, // that are prefetched
  TEAM_SIZE = 256,
  MAX_LAUNCH_BLOCKS = 1 << 20,
  MAX_LAUNCH_ROWS = 1 << 15
};

// Teams

KERNEL_INLINE int team_member(void) { return (int)threadIdx.x; }
KERNEL_INLINE void team_sync(void) { __syncthreads(); }

// Splits the box `part` of a small block of cells among the members of a team, LANES at a time.
#define TEAM_EACH_3D(place, part, nx, ny, nz)                                                      \
  for (int flat = team_member(), place[3]; place[0] = flat % (nx), place[1] = flat / (nx) % (ny),  \
           place[2] = flat / ((nx) * (ny)), place[2] < (nz);                                       \
       flat += TEAM_SIZE)                                                                          \
    if (box_contains(&(part), place))

// Goes before a block that uses accumulate or lane_accumulate.
#define TEAM_ACCUMULATES

// Splits [0, count) among the members of all teams.
#define LAUNCH_EACH(i, total)                                                                      \
  for (int64_t i = team.index * TEAM_SIZE + team_member(); i < (total); i += team.count * TEAM_SIZE)

// The sum over a team, which only its leader receives. Every member must call it.
KERNEL_INLINE int64_t team_sum(int64_t value) {
  __shared__ long long partial[TEAM_SIZE / 32];
  long long sum = value;
  for (int lanes = warpSize / 2; lanes > 0; lanes /= 2) sum += GPU_SHUFFLE_DOWN(sum, lanes);
  __syncthreads();
  if (threadIdx.x % warpSize == 0) partial[threadIdx.x / warpSize] = sum;
  __syncthreads();
  if (threadIdx.x == 0)
    for (int wave = 1; wave < TEAM_SIZE / warpSize; wave++) sum += partial[wave];
  return sum;
}

// Atomics: among a team on shared variables, and among all teams. The adds return the old value.

KERNEL_INLINE int team_add(int *shared, int value) { return atomicAdd(shared, value); }
KERNEL_INLINE int atomic_add(int *target, int value) { return atomicAdd(target, value); }

// A place for the k-th of `count` entries that a team adds to a queue, in a TEAM_EACH over them.
// `first` must last through that loop.
KERNEL_INLINE int team_claim(int *length, int, int, int *) { return atomicAdd(length, 1); }

KERNEL_INLINE void accumulate(int *target, int value) {
  if (value) atomicAdd(target, value);
}
KERNEL_INLINE void atomic_or(int *target, int bits) { atomicOr(target, bits); }

KERNEL_INLINE void atomic_add_long(int64_t *target, int64_t value) {
  if (value) atomicAdd((unsigned long long *)target, (unsigned long long)value);
}
KERNEL_INLINE void team_add_long(int64_t *shared, int64_t value) { atomic_add_long(shared, value); }

// For values that are not negative, whose bits sort as integers do.
KERNEL_INLINE void atomic_max(float *target, float value) {
  atomicMax((int *)target, __float_as_int(value));
}

// Lanes

typedef real Reals;
typedef int Ints;

KERNEL_INLINE Reals lane_reals(real value) { return value; }
KERNEL_INLINE Ints lane_ints(int value) { return value; }
KERNEL_INLINE Ints lane_numbers(void) { return 0; }
KERNEL_INLINE int lane_at(Ints value, int) { return value; }
KERNEL_INLINE unsigned lane_bits(Ints mask) { return mask != 0; } // bit l for lane l
KERNEL_INLINE Ints lane_min(Ints a, Ints b) { return min(a, b); }
KERNEL_INLINE Ints lane_max(Ints a, Ints b) { return max(a, b); }
KERNEL_INLINE Ints lane_select(Ints mask, Ints yes, Ints no) { return mask ? yes : no; }
KERNEL_INLINE Reals lane_to_reals(Ints value) { return (real)value; }
KERNEL_INLINE Ints lane_outside(Reals value, real limit) {
  return !(fabs(value) < limit);
} // or NaN
KERNEL_INLINE Reals lane_load(const real *from) { return *from; }
KERNEL_INLINE Ints lane_load_ints(const int *from) { return *from; }
KERNEL_INLINE void lane_store(real *to, Reals value, int) { *to = value; }
KERNEL_INLINE void lane_store_ints(int *to, Ints value) { *to = value; }
KERNEL_INLINE void lane_accumulate(int *to, Ints value) { accumulate(to, value); }

// Has a value worked out before any later load. Left alone, the compiler for AMD's GPUs would start
// on all the loads of a wide stencil at once, and run out of registers.
KERNEL_INLINE void lane_finish(__attribute__((unused)) Reals *value) {
#ifdef __HIP__
  asm volatile("" : "+v"(*value) : : "memory");
#endif
}

// Into the L2 cache. AMD's GPUs have no such instruction.
KERNEL_INLINE void lane_prefetch(__attribute__((unused)) const void *start, size_t) {
#ifdef __CUDACC__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(start));
#endif
}

// lane_float_scale is the power of two that a float is a multiple of 2^-23 of; 0 for doubles.
#if FORESHOCK_DOUBLE
KERNEL_INLINE Reals lane_float_scale(Reals) { return 0; }
KERNEL_INLINE Reals lane_fma(Reals a, Reals b, Reals c) { return fma(a, b, c); }
KERNEL_INLINE Reals lane_rsqrt(Reals value) { return rsqrt(value); }
KERNEL_INLINE Reals lane_divide(Reals a, Reals b) { return a / b; }
KERNEL_INLINE Ints lane_round(Reals value) { return __double2int_rn(value); }
#else
KERNEL_INLINE Reals lane_float_scale(Reals value) {
  return __int_as_float(__float_as_int(value) & FLOAT_EXPONENT);
}
KERNEL_INLINE Reals lane_fma(Reals a, Reals b, Reals c) { return fmaf(a, b, c); }
KERNEL_INLINE Reals lane_rsqrt(Reals value) { return rsqrtf(value); }
KERNEL_INLINE Reals lane_divide(Reals a, Reals b) { return __fdividef(a, b); }
KERNEL_INLINE Ints lane_round(Reals value) { return __float2int_rn(value); }
#endif

// Writes the lanes of `mask` after the first `count` values of `rows`, and returns the new count.
// It may spoil the LANES values that follow those `count`.
KERNEL_INLINE int lane_append(Ints *rows, int, Ints mask, Ints value) {
  rows[0] = value;
  return mask;
}

// Patches: up to four neighbouring entries of a team's table or sums, read or added to together.

// A patch is read as a row, or given the stride of a `row` as a square with y running fastest. A
// table that is read in squares takes so many values for an entry.
enum { SQUARE_COPIES = 1 };

KERNEL_INLINE void patch_table_fill(real *table, const real *values, int64_t, int) {
  *table = *values;
}

// Patches come in four parts. Part k may be summed with its like from other patches, under weights
// from patch_weight. After patch_sort, it is entry k of each lane's patch.
KERNEL_INLINE Reals patch_part(const real *table, Ints index, int k, int row) {
  return table[index + (row ? k / 2 + k % 2 * row : k)];
}
KERNEL_INLINE Reals patch_weight(Reals weight, int) { return weight; }
KERNEL_INLINE void patch_sort(Reals[4]) {}

typedef int PatchSum;
#define PATCH_MARGIN(step) 0 // zeros needed on each side of the sums

// What patch_add takes for an entry's index.
KERNEL_INLINE Ints patch_index(Ints index) { return index; }

// Adds value[k] to entry index + offset[k].
KERNEL_INLINE void patch_add(PatchSum *sums, Ints index, const int offset[4], const Ints *value,
                             int count) {
  EACH (k, count) atomicAdd(&sums[index + offset[k]], value[k]);
}

// The sum at `index`, which values `first` to `end` of patches with these offsets have added to.
KERNEL_INLINE Ints patch_total(const PatchSum *sums, int index, const int[4], int, int) {
  return sums[index];
}

// Launches

// How many teams a multiprocessor must have registers for. A file may ask for fewer.
#ifndef TEAMS_PER_PROCESSOR
#define TEAMS_PER_PROCESSOR 4
#endif
#define TEAM_BOUNDS GPU_TEAM_BOUNDS(TEAM_SIZE, TEAMS_PER_PROCESSOR >> FORESHOCK_DOUBLE)

#define TEAM_KERNEL(name, Args)                                                                    \
  TEAM_BODY(name, Args);                                                                           \
  static __global__ void TEAM_BOUNDS FOR_THIS_DIM(name##_kernel)(GPU_ARGUMENT Args args,           \
                                                                 int64_t first, int64_t teams) {   \
    const Team team = {first + blockIdx.x, teams};                                                 \
    name##_body(&args, team);                                                                      \
  }                                                                                                \
  C_LINKAGE void FOR_THIS_DIM(name)(const Args *args, int64_t teams) {                             \
    for (int64_t first = 0; first < teams; first += MAX_LAUNCH_BLOCKS) {                           \
      const unsigned blocks = (unsigned)min_long(teams - first, MAX_LAUNCH_BLOCKS);                \
      FOR_THIS_DIM(name##_kernel)<<<blocks, TEAM_SIZE, 0, gpu_stream>>>(*args, first, teams);      \
      gpu_check(GPU(GetLastError)(), #name);                                                       \
    }                                                                                              \
  }                                                                                                \
  TEAM_BODY(name, Args)

// Blocks a few rows deep, so that stencils across the rows find them in the cache. They start
// `lead` cells early, on a cache line.
enum { BLOCK_X = DIM == 1 ? 256 : 64, BLOCK_Y = DIM == 1 ? 1 : DIM == 2 ? 4 : 2 };
enum { BLOCK_Z = TEAM_SIZE / (BLOCK_X * BLOCK_Y) };

#define CELL_KERNEL(name, Args)                                                                    \
  CELL_BODY(name, Args);                                                                           \
  static __global__ void __launch_bounds__(TEAM_SIZE)                                              \
      FOR_THIS_DIM(name##_kernel)(GPU_ARGUMENT Args args, Box box, int lead) {                     \
    const int cell[3] = {box.lo[0] - lead + (int)(blockIdx.x * BLOCK_X + threadIdx.x),             \
                         DIM > 1 ? box.lo[1] + (int)(blockIdx.y * BLOCK_Y + threadIdx.y) : 0,      \
                         DIM > 2 ? box.lo[2] + (int)(blockIdx.z * BLOCK_Z + threadIdx.z) : 0};     \
    if (cell[0] >= box.lo[0] && cell[0] < box.hi[0] && cell[1] < box.hi[1] && cell[2] < box.hi[2]) \
      name##_body(&args, cell, 1);                                                                 \
  }                                                                                                \
  C_LINKAGE void FOR_THIS_DIM(name)(const Args *args, Box box) {                                   \
    for (int z = box.lo[2]; z < box.hi[2] && box_volume(&box); z += MAX_LAUNCH_ROWS)               \
      for (int y = box.lo[1]; y < box.hi[1]; y += MAX_LAUNCH_ROWS) {                               \
        const Box rows = {{box.lo[0], y, z},                                                       \
                          {box.hi[0], y + MAX_LAUNCH_ROWS, z + MAX_LAUNCH_ROWS}};                  \
        const Box part = box_overlap(box, rows);                                                   \
        const int lead = (box.lo[0] - args->grid.field.origin[0]) & (ROW_ALIGNMENT - 1);           \
        const dim3 threads(BLOCK_X, BLOCK_Y, BLOCK_Z);                                             \
        const dim3 blocks((unsigned)divide_up(box_size(&part, 0) + lead, BLOCK_X),                 \
                          (unsigned)divide_up(box_size(&part, 1), BLOCK_Y),                        \
                          (unsigned)divide_up(box_size(&part, 2), BLOCK_Z));                       \
        FOR_THIS_DIM(name##_kernel)<<<blocks, threads, 0, gpu_stream>>>(*args, part, lead);        \
        gpu_check(GPU(GetLastError)(), #name);                                                     \
      }                                                                                            \
  }                                                                                                \
  CELL_BODY(name, Args)
