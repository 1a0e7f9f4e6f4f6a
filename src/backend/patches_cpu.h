// Patches on a CPU, whose own gathers and scatters are slow or absent. A patch is four neighbouring
// values in memory, so that one short load or store moves them all. Four such quads, from four
// lanes, are then transposed. kernel_gpu.h says what each name means.
#pragma once

#include "backend/lanes_cpu.h"

enum { QUADS = LANES / 4 };

// Lane l of the result is lane of(l, k) of a, or from LANES on of b.
#ifdef __clang__
#define LANE_SHUFFLE(a, b, of, k) __builtin_shufflevector(a, b, FOR_LANES(of, k))
#else
typedef int64_t Longs __attribute__((vector_size(LANES * sizeof(int64_t))));
#define ORDER_FOR(a, ...) _Generic(a, double : (Longs){__VA_ARGS__}, default : (Ints){__VA_ARGS__})
#define LANE_SHUFFLE(a, b, of, k) __builtin_shuffle(a, b, ORDER_FOR((a)[0], FOR_LANES(of, k)))
#endif

// These keep within quads. The first two interleave half k of both, by ones and by twos.
#define QUAD_ONES(l, k) ((l) / 4 * 4 + 2 * (k) + (l) / 2 % 2 + (l) % 2 * LANES)
#define QUAD_TWOS(l, k) ((l) / 4 * 4 + 2 * (k) + (l) % 2 + (l) / 2 % 2 * LANES)
#define QUAD_SPREAD(l, k) ((l) / 4 * 4 + (k))

#define TRANSPOSE_QUADS(v)                                                                         \
  do {                                                                                             \
    const __typeof__((v)[0]) mixed[4] = {                                                          \
        LANE_SHUFFLE((v)[0], (v)[1], QUAD_ONES, 0), LANE_SHUFFLE((v)[2], (v)[3], QUAD_ONES, 0),    \
        LANE_SHUFFLE((v)[0], (v)[1], QUAD_ONES, 1), LANE_SHUFFLE((v)[2], (v)[3], QUAD_ONES, 1)};   \
    EACH (half, 2) {                                                                               \
      (v)[2 * half] = LANE_SHUFFLE(mixed[2 * half], mixed[2 * half + 1], QUAD_TWOS, 0);            \
      (v)[2 * half + 1] = LANE_SHUFFLE(mixed[2 * half], mixed[2 * half + 1], QUAD_TWOS, 1);        \
    }                                                                                              \
  } while (0)

// Reading

// A table of squares holds each value beside the one a row above it.
enum { SQUARE_COPIES = 2 };
#define LANE_ZIP(l, k) ((k)*LANES / 2 + (l) / 2 + (l) % 2 * LANES)

INLINE void patch_table_fill(real *table, const real *values, int64_t row, int copies) {
  const Reals own = lane_load(values);
  if (copies == 1) {
    lane_store(table, own, LANES);
    return;
  }
  const Reals above = lane_load(values + row);
  lane_store(table, LANE_SHUFFLE(own, above, LANE_ZIP, 0), LANES);
  lane_store(table + LANES, LANE_SHUFFLE(own, above, LANE_ZIP, 1), LANES);
}

// Part k has the whole patches of lanes k, k + 4 and so on.
INLINE Reals patch_part(const real *table, Ints index, int k, int row) {
  const real *quad[QUADS];
  EACH (q, QUADS) quad[q] = table + (row ? SQUARE_COPIES : 1) * lane_index(index, 4 * q + k);
#if CPU_LANES == 4
  return lane_load(quad[0]);
#elif FORESHOCK_DOUBLE
  return _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu_pd(quad[0])),
                            _mm256_loadu_pd(quad[1]), 1);
#elif CPU_LANES == 8
  return _mm256_set_m128(_mm_loadu_ps(quad[1]), _mm_loadu_ps(quad[0]));
#else
  __m512 part = _mm512_castps128_ps512(_mm_loadu_ps(quad[0]));
  part = _mm512_insertf32x4(part, _mm_loadu_ps(quad[1]), 1);
  part = _mm512_insertf32x4(part, _mm_loadu_ps(quad[2]), 2);
  return _mm512_insertf32x4(part, _mm_loadu_ps(quad[3]), 3);
#endif
}

INLINE Reals patch_weight(Reals weight, int k) {
  const Reals parts[4] = {
      LANE_SHUFFLE(weight, weight, QUAD_SPREAD, 0), LANE_SHUFFLE(weight, weight, QUAD_SPREAD, 1),
      LANE_SHUFFLE(weight, weight, QUAD_SPREAD, 2), LANE_SHUFFLE(weight, weight, QUAD_SPREAD, 3)};
  return parts[k];
}

INLINE void patch_sort(Reals parts[4]) { TRANSPOSE_QUADS(parts); }

// Adding

// A patch is kept whole under its first entry. The sums wrap, like the GPU's: only their final
// values need fit.
typedef unsigned PatchSum __attribute__((vector_size(4 * sizeof(int))));

// In bytes, which spares each lane a shift.
INLINE Ints patch_index(Ints index) { return index * (int)sizeof(PatchSum); }

INLINE void patch_add(PatchSum *sums, Ints index, const int offset[4], const Ints *value,
                      int count) {
  Ints parts[4];
  EACH (k, 4) parts[k] = k < count ? value[k] : lane_ints(0);
  TRANSPOSE_QUADS(parts);
  EACH (q, QUADS)
    EACH (k, 4) {
      const union {
        Ints whole;
        PatchSum quad[QUADS];
      } part = {parts[k]};
      ((PatchSum *)((char *)sums + lane_index(index, 4 * q + k)))[offset[0]] += part.quad[q];
    }
}

#define PATCH_MARGIN(step) (3 * (step) + LANES)
#define LANE_OF_QUADS(l, quads) ((l) % (quads)*4 + (l) / (quads))

// Shifted loads line up the terms of each total in the first lane of a quad.
INLINE Ints patch_total(const PatchSum *sums, int index, const int offset[4], int first, int end) {
  Ints totals[4];
  EACH (part, 4) {
    totals[part] = lane_ints(0);
    EACH (k, 4) {
      const int entry = index + QUADS * part + offset[0] - offset[k];
      if (k >= first && k < end) totals[part] += lane_load_ints((const int *)&sums[entry] + k);
    }
  }
  TRANSPOSE_QUADS(totals);
  return LANE_SHUFFLE(totals[0], totals[0], LANE_OF_QUADS, QUADS);
}
