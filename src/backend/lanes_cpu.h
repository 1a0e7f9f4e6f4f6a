// Lanes as the compiler's generic vectors, as wide as the CPU's own. Instructions of x86 are spelt
// out where the compiler finds no good code itself. Every particle takes the same instructions,
// with no scalar remainder loop, so the width does not change any result.
#pragma once

#include "base/types.h"

#include <string.h>

#if defined(__AVX512DQ__) && defined(__AVX512VL__)
#define CPU_LANES (16 >> FORESHOCK_DOUBLE)
#define X86(name) _mm512_##name
#elif defined(__AVX2__) && defined(__FMA__)
#define CPU_LANES (8 >> FORESHOCK_DOUBLE)
#define X86(name) _mm256_##name
#else
#define CPU_LANES 4
#if defined(__SSE2__) && !FORESHOCK_DOUBLE
#define X86(name) _mm_##name
#endif
#endif

#ifdef X86
#include <immintrin.h>
#if FORESHOCK_DOUBLE
#define X86_REALS(name, suffix) X86(name##pd##suffix)
#else
#define X86_REALS(name, suffix) X86(name##ps##suffix)
#endif
#endif

// FOR_LANES lists what a macro gives for each lane.
#define FOR_4_LANES(of, l, ...)                                                                    \
  of((l), __VA_ARGS__), of((l) + 1, __VA_ARGS__), of((l) + 2, __VA_ARGS__), of((l) + 3, __VA_ARGS__)
#define FOR_8_LANES(of, l, ...) FOR_4_LANES(of, l, __VA_ARGS__), FOR_4_LANES(of, l + 4, __VA_ARGS__)
#if CPU_LANES == 16
#define FOR_LANES(of, ...) FOR_8_LANES(of, 0, __VA_ARGS__), FOR_8_LANES(of, 8, __VA_ARGS__)
#define X86_INTS(name, a, b) (Ints) _mm512_##name((__m512i)(a), (__m512i)(b))
#elif CPU_LANES == 8
#define FOR_LANES(of, ...) FOR_8_LANES(of, 0, __VA_ARGS__)
#define X86_INTS(name, a, b) (Ints) _mm256_##name((__m256i)(a), (__m256i)(b))
#else
#define FOR_LANES(of, ...) FOR_4_LANES(of, 0, __VA_ARGS__)
#define X86_INTS(name, a, b) (Ints) _mm_##name((__m128i)(a), (__m128i)(b))
#endif

// Short loops over independent groups keep the core busy while a root or a load is under way.
enum { LANES = CPU_LANES, GROUPS = 128 / LANES, PAGES_AHEAD = 1 };

typedef real Reals __attribute__((vector_size(LANES * sizeof(real))));
typedef int Ints __attribute__((vector_size(LANES * sizeof(int))));

#define LANE_PLUS(l, offset) ((l) + (offset))
INLINE Ints lane_numbers(void) { return (Ints){FOR_LANES(LANE_PLUS, 0)}; }
INLINE Reals lane_reals(real value) { return value - (Reals){0}; }
INLINE Ints lane_ints(int value) { return value + (Ints){0}; }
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

#if defined(X86) && defined(__FMA__)
INLINE Reals lane_fma(Reals a, Reals b, Reals c) { return X86_REALS(fmadd_, )(a, b, c); }
#else
INLINE Reals lane_fma(Reals a, Reals b, Reals c) { return a * b + c; }
#endif

#if defined(X86) && defined(__SSE4_1__)
INLINE Ints lane_min(Ints a, Ints b) { return X86_INTS(min_epi32, a, b); }
INLINE Ints lane_max(Ints a, Ints b) { return X86_INTS(max_epi32, a, b); }
#else
INLINE Ints lane_min(Ints a, Ints b) { return lane_select(a < b, a, b); }
INLINE Ints lane_max(Ints a, Ints b) { return lane_select(a > b, a, b); }
#endif

#ifdef X86

// Lanes leave a vector two at a time, which halves the slow moves.
INLINE size_t lane_index(Ints index, int lane) {
  typedef uint64_t Pairs __attribute__((vector_size(sizeof(Ints))));
  return (uint32_t)(((Pairs)index)[lane / 2] >> lane % 2 * 32);
}

INLINE Reals lane_rsqrt(Reals value) { return 1 / X86_REALS(sqrt_, )(value); }
INLINE Ints lane_round(Reals value) { return (Ints)X86_REALS(cvt, _epi32)(value); }

INLINE unsigned lane_bits(Ints mask) {
#if CPU_LANES == 16
  return _mm512_movepi32_mask((__m512i)mask);
#elif CPU_LANES == 8
  return (unsigned)_mm256_movemask_ps((__m256)mask);
#else
  return (unsigned)_mm_movemask_ps((__m128)mask);
#endif
}

#else

INLINE size_t lane_index(Ints index, int lane) { return (uint32_t)index[lane]; }

INLINE Reals lane_rsqrt(Reals value) {
  EACH (l, LANES) value[l] = real_sqrt(value[l]);
  return 1 / value;
}

// Adding 1.5 units of the last place rounds to the nearest integer, in doubles for the range.
INLINE Ints lane_round(Reals value) {
  typedef double Doubles __attribute__((vector_size(LANES * sizeof(double))));
  const Doubles shifted = __builtin_convertvector(value, Doubles) + 0x1.8p52;
  return __builtin_convertvector(shifted - 0x1.8p52, Ints);
}

INLINE unsigned lane_bits(Ints mask) {
  unsigned bits = 0;
  EACH (l, LANES) bits |= (unsigned)mask[l] & 1U << l;
  return bits;
}

#endif

// Tables of the lanes that are set in each mask of eight, in order and in four bits each.
#define IF_SET(m, l, later) ((later) << ((m) >> (l)&1) * 4 | ((m) >> (l)&1) * (l))
#define IF_SET_4(m, l, later)                                                                      \
  IF_SET(m, l, IF_SET(m, (l) + 1, IF_SET(m, (l) + 2, IF_SET(m, (l) + 3, later))))
#define ORDERS_1(m) IF_SET_4(m, 0, IF_SET_4(m, 4, 0))
#define ORDERS_4(m) ORDERS_1(m), ORDERS_1((m) + 1), ORDERS_1((m) + 2), ORDERS_1((m) + 3)
#define ORDERS_16(m) ORDERS_4(m), ORDERS_4((m) + 4), ORDERS_4((m) + 8), ORDERS_4((m) + 12)
#define ORDERS_64(m) ORDERS_16(m), ORDERS_16((m) + 16), ORDERS_16((m) + 32), ORDERS_16((m) + 48)

INLINE int lane_append(Ints *rows, int count, Ints mask, Ints value) {
#if CPU_LANES == 4
  EACH (l, LANES) {
    ((int *)rows)[count] = value[l];
    count -= mask[l];
  }
  return count;
#else
  const unsigned bits = lane_bits(mask);
#if CPU_LANES == 16
  const Ints packed = (Ints)_mm512_mask_compress_epi32((__m512i)value, bits, (__m512i)value);
#else
  static const unsigned orders[256] = {ORDERS_64(0), ORDERS_64(64), ORDERS_64(128), ORDERS_64(192)};
  const Ints from = lane_ints((int)orders[bits]) >> 4 * lane_numbers();
  const Ints packed = X86_INTS(permutevar8x32_epi32, value, from);
#endif
  lane_store_ints((int *)rows + count, packed);
  return count + __builtin_popcount(bits);
#endif
}
