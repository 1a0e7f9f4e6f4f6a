// Lanes as the compiler's generic vectors, with AVX2 spelt out where it finds no good code itself.
// Every particle takes the same vector instructions; there is no scalar remainder loop.
#pragma once

#include "base/types.h"

#include <string.h>

#if defined(__AVX2__) && defined(__FMA__) && !FORESHOCK_DOUBLE
#define WITH_AVX2 1
#include <immintrin.h>
#else
#define WITH_AVX2 0
#endif

// Short loops over independent groups keep the core busy while a root or a load is under way.
enum { LANES = 8, GROUPS = 16, PAGES_AHEAD = 1 };

typedef real Reals __attribute__((vector_size(LANES * sizeof(real))));
typedef int Ints __attribute__((vector_size(LANES * sizeof(int))));

INLINE Reals lane_reals(real value) { return value - (Reals){0}; }
INLINE Ints lane_ints(int value) { return value + (Ints){0}; }
INLINE Ints lane_numbers(void) { return (Ints){0, 1, 2, 3, 4, 5, 6, 7}; }
INLINE int lane_at(Ints value, int lane) { return value[lane]; }
INLINE Ints lane_select(Ints mask, Ints yes, Ints no) { return (mask & yes) | (~mask & no); }
INLINE Reals lane_to_reals(Ints value) { return __builtin_convertvector(value, Reals); }
INLINE Reals lane_divide(Reals a, Reals b) { return a / b; }

#if FORESHOCK_DOUBLE
INLINE Reals lane_float_scale(Reals value) { return 0 * value; }
#else
INLINE Reals lane_float_scale(Reals value) { return (Reals)((Ints)value & FLOAT_EXPONENT); }
#endif

INLINE Ints lane_outside(Reals value, real limit) {
  return ~__builtin_convertvector((value < limit) & (value > -limit), Ints);
}

INLINE Reals lane_load(const real *from) {
  Reals value;
  memcpy(&value, from, sizeof value);
  return value;
}

INLINE Ints lane_load_ints(const int *from) {
  Ints value;
  memcpy(&value, from, sizeof value);
  return value;
}

// Stores the first `lanes` only.
INLINE void lane_store(real *to, Reals value, int lanes) {
  if (lanes == LANES)
    memcpy(to, &value, sizeof value);
  else
    EACH (l, LANES - 1)
      if (l < lanes) to[l] = value[l];
}

INLINE void lane_store_ints(int *to, Ints value) { memcpy(to, &value, sizeof value); }

INLINE void lane_accumulate(int *to, Ints value) {
  lane_store_ints(to, lane_load_ints(to) + value);
}

INLINE void lane_finish(const Reals *value) { (void)value; }

INLINE void lane_prefetch(const void *start, size_t bytes) {
  EACH (line, (int)(bytes + 63) / 64) __builtin_prefetch((const char *)start + 64 * line, 1);
}

#if WITH_AVX2

INLINE unsigned lane_bits(Ints mask) { return (unsigned)_mm256_movemask_ps((__m256)mask); }
INLINE Ints lane_min(Ints a, Ints b) { return (Ints)_mm256_min_epi32((__m256i)a, (__m256i)b); }
INLINE Ints lane_max(Ints a, Ints b) { return (Ints)_mm256_max_epi32((__m256i)a, (__m256i)b); }
INLINE Reals lane_fma(Reals a, Reals b, Reals c) { return _mm256_fmadd_ps(a, b, c); }
INLINE Reals lane_rsqrt(Reals value) { return 1 / _mm256_sqrt_ps(value); }
INLINE Ints lane_round(Reals value) { return (Ints)_mm256_cvtps_epi32(value); }

INLINE int lane_append(Ints *rows, int count, Ints mask, Ints value) {
  const unsigned bits = lane_bits(mask);
  // The lanes of a mask, in four bits each.
  static const uint16_t of_four[16] = {0, 0,    1,    0x10,  2,    0x20,  0x21,  0x210,
                                       3, 0x30, 0x31, 0x310, 0x32, 0x320, 0x321, 0x3210};
  const unsigned order = of_four[bits & 15] | (of_four[bits >> 4] + 0x4444U)
                                                  << 4 * __builtin_popcount(bits & 15);
  const Ints from = lane_ints((int)order) >> 4 * lane_numbers();
  lane_store_ints((int *)rows + count,
                  (Ints)_mm256_permutevar8x32_epi32((__m256i)value, (__m256i)from));
  return count + __builtin_popcount(bits);
}

// The pairs of two neighbouring lanes.
INLINE __m128 gather_two_pairs(const real *table, Ints index, int first) {
  const real *one = table + (unsigned)index[first], *other = table + (unsigned)index[first + 1];
  return _mm_loadh_pi((__m128)_mm_loadu_si64(one), (const __m64 *)other);
}

INLINE void lane_gather_pair(const real *table, Ints index, Reals pair[2]) {
  const __m256 low =
      _mm256_set_m128(gather_two_pairs(table, index, 4), gather_two_pairs(table, index, 0));
  const __m256 high =
      _mm256_set_m128(gather_two_pairs(table, index, 6), gather_two_pairs(table, index, 2));
  pair[0] = _mm256_shuffle_ps(low, high, 0x88);
  pair[1] = _mm256_shuffle_ps(low, high, 0xdd);
}

#else

INLINE unsigned lane_bits(Ints mask) {
  unsigned bits = 0;
  EACH (l, LANES) bits |= (unsigned)mask[l] & 1U << l;
  return bits;
}

INLINE Ints lane_min(Ints a, Ints b) { return lane_select(a < b, a, b); }
INLINE Ints lane_max(Ints a, Ints b) { return lane_select(a > b, a, b); }
INLINE Reals lane_fma(Reals a, Reals b, Reals c) { return a * b + c; }

INLINE Reals lane_rsqrt(Reals value) {
  EACH (l, LANES) value[l] = real_sqrt(value[l]);
  return 1 / value;
}

INLINE int lane_append(Ints *rows, int count, Ints mask, Ints value) {
  EACH (l, LANES) {
    ((int *)rows)[count] = value[l];
    count -= mask[l];
  }
  return count;
}

// Adding 1.5 units of the last place rounds to the nearest integer, in doubles for the range.
INLINE Ints lane_round(Reals value) {
  typedef double Doubles __attribute__((vector_size(LANES * sizeof(double))));
  const Doubles shifted = __builtin_convertvector(value, Doubles) + 0x1.8p52;
  return __builtin_convertvector(shifted - 0x1.8p52, Ints);
}

INLINE void lane_gather_pair(const real *table, Ints index, Reals pair[2]) {
  EACH (k, 2) {
    real values[LANES];
    EACH (l, LANES) values[l] = table[index[l] + k];
    pair[k] = lane_load(values);
  }
}

#endif

// A patch is kept whole under its first entry, so that a particle adds one short row. The sums
// wrap, like the GPU's: only their final values need fit.
typedef unsigned PatchSum __attribute__((vector_size(4 * sizeof(int))));

#ifdef __clang__
#define LANE_SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define LANE_SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (Ints){__VA_ARGS__})
#endif

// In bytes, which spares each lane a shift.
INLINE Ints patch_index(Ints index) { return index * (int)sizeof(PatchSum); }

INLINE void patch_add(PatchSum *sums, Ints index, const int step[2], const Ints *value, int count) {
  (void)step;
  Ints column[4], pairs[4];
  EACH (k, 4) column[k] = k < count ? value[k] : lane_ints(0);
  EACH (k, 2) {
    pairs[k] = LANE_SHUFFLE(column[2 * k], column[2 * k + 1], 0, 8, 1, 9, 4, 12, 5, 13);
    pairs[k + 2] = LANE_SHUFFLE(column[2 * k], column[2 * k + 1], 2, 10, 3, 11, 6, 14, 7, 15);
  }
  union {
    Ints both;
    PatchSum half[2];
  } rows[4]; // of lanes l and l + 4
  EACH (k, 2) {
    rows[2 * k].both = LANE_SHUFFLE(pairs[2 * k], pairs[2 * k + 1], 0, 1, 8, 9, 4, 5, 12, 13);
    rows[2 * k + 1].both = LANE_SHUFFLE(pairs[2 * k], pairs[2 * k + 1], 2, 3, 10, 11, 6, 7, 14, 15);
  }
  EACH (l, LANES) *(PatchSum *)((char *)sums + (unsigned)index[l]) += rows[l % 4].half[l / 4];
}

#define PATCH_MARGIN(step) (3 * (step) + LANES)

// Shifted loads line the parts of each total up in lanes 0 and 4, two totals at a time.
INLINE Ints patch_total(const PatchSum *sums, int index, const int step[2], int count) {
  Ints two[4];
  EACH (pair, 4) {
    two[pair] = lane_ints(0);
    EACH (k, count) {
      const int first = index + 2 * pair - (k & 1) * step[0] - (k >> 1) * step[1];
      two[pair] += lane_load_ints((const int *)&sums[first] + k);
    }
  }
  const Ints low = LANE_SHUFFLE(two[0], two[1], 0, 8, 1, 9, 4, 12, 5, 13);
  const Ints high = LANE_SHUFFLE(two[2], two[3], 0, 8, 1, 9, 4, 12, 5, 13);
  return LANE_SHUFFLE(low, high, 0, 4, 1, 5, 8, 12, 9, 13);
}
