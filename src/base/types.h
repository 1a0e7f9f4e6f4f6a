// Small types and helpers for host and device code alike. Compiles as C, CUDA and HIP.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__CUDACC__) || defined(__HIP__)
#define ON_GPU 1
#define INLINE static __host__ __device__ inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#else
#define ON_GPU 0
#define INLINE static inline __attribute__((always_inline))
#ifdef __SANITIZE_ADDRESS__
#define UNROLL // GCC rejects the pragma where a sanitizer checks the loop's bound
#else
#define UNROLL _Pragma("GCC unroll 16")
#endif
#endif

#ifdef __cplusplus
#define C_LINKAGE extern "C"
#else
#define C_LINKAGE extern
#endif

// A loop of a few turns, known when compiling. Unrolled, its arrays live in registers.
#define EACH(i, count) UNROLL for (int i = 0; i < (count); i++)

#if FORESHOCK_DOUBLE
typedef double real;
INLINE real real_sqrt(real value) { return sqrt(value); }
#else
typedef float real;
INLINE real real_sqrt(real value) { return sqrtf(value); }
#endif

INLINE int min_int(int a, int b) { return a < b ? a : b; }
INLINE int max_int(int a, int b) { return a > b ? a : b; }
INLINE int clamp_int(int value, int low, int high) { return min_int(max_int(value, low), high); }
INLINE int64_t min_long(int64_t a, int64_t b) { return a < b ? a : b; }
INLINE int64_t max_long(int64_t a, int64_t b) { return a > b ? a : b; }
INLINE int64_t divide_up(int64_t count, int64_t size) { return (count + size - 1) / size; }
INLINE int64_t round_up(int64_t count, int64_t size) { return divide_up(count, size) * size; }

// The cells lo <= cell < hi, counted from the corner of the whole grid. Absent axes are [0, 1).
typedef struct {
  int lo[3], hi[3];
} Box;

INLINE int box_size(const Box *box, int axis) { return max_int(box->hi[axis] - box->lo[axis], 0); }

INLINE int64_t box_volume(const Box *box) {
  return (int64_t)box_size(box, 0) * box_size(box, 1) * box_size(box, 2);
}

INLINE bool box_contains(const Box *box, const int cell[3]) {
  bool inside = true;
  EACH (a, 3) inside = inside && cell[a] >= box->lo[a] && cell[a] < box->hi[a];
  return inside;
}

INLINE Box box_overlap(Box first, Box second) {
  EACH (a, 3) {
    first.lo[a] = max_int(first.lo[a], second.lo[a]);
    first.hi[a] = min_int(first.hi[a], second.hi[a]);
  }
  return first;
}

// The box with `below` and `above` more cells along each of the first `dim` axes.
INLINE Box box_grow(Box box, int dim, int below, int above) {
  EACH (a, 3) {
    if (a < dim) box.lo[a] -= below;
    if (a < dim) box.hi[a] += above;
  }
  return box;
}

// The cell that comes `index`-th in the box, x running fastest.
INLINE void box_cell(const Box *box, int64_t index, int dim, int cell[3]) {
  EACH (a, 3) {
    const int size = box_size(box, a);
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a box that has this cell is not empty
    cell[a] = box->lo[a] + (int)(a < dim - 1 ? index % size : index);
    index = a < dim - 1 ? index / size : 0;
  }
}

// 2^32 over the golden ratio. Its multiples spread evenly over the 32-bit words, in any stride.
#define SCATTER 0x9e3779b9U

// Stirs one more word into a hash, with the finaliser of SplitMix64.
INLINE uint64_t hash_add(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) + 0x9e3779b97f4a7c15U;
  hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9U;
  hash = (hash ^ (hash >> 27)) * 0x94d049bb133111ebU;
  return hash ^ (hash >> 31);
}

// Both zeros hash alike.
INLINE uint64_t hash_add_real(uint64_t hash, real value) {
  const double wide = (double)value + 0.0;
  uint64_t bits;
  __builtin_memcpy(&bits, &wide, sizeof bits);
  return hash_add(hash, bits);
}
