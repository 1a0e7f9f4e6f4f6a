// The kernels of the diagnostics. They change no state, though the fields' sums are their scratch.
// All add in integers, so that results do not depend on ranks or threads.
#pragma once

#include "fields/fields.h"
#include "particles/store.h"

// Into a frame that moves at `v`, which must be below c.
typedef struct {
  double v[3];
  double gamma, along; // `along` is (gamma - 1) / v^2
} Boost;

INLINE Boost boost_to(double vx, double vy, double vz) {
  const double gamma = 1 / sqrt(1 - (vx * vx + vy * vy + vz * vz));
  const Boost boost = {{vx, vy, vz}, gamma, gamma * gamma / (gamma + 1)};
  return boost;
}

// What each particle adds: u^a u^b / gamma, with u^0 = gamma and 1 for an absent index; or 1 where
// both are absent.
enum { NO_INDEX = -1 };
typedef struct {
  int index[2];
} Moment;

// Sums over one species.
typedef enum { SUM_KINETIC, SUM_MOMENT, SUM_HASH } ParticleSumKind;
typedef struct {
  Grid grid;
  Store store;
  int species;
  ParticleSumKind kind;
  Moment moment;
  Flow *total; // the count, and the sum; a hash wraps in the first limb
} ParticleSum;
DECLARE_KERNEL(sum_particles, ParticleSum, int64_t)

// Sums over the cells that the solver updates.
enum { SUM_E_SQUARED, SUM_B_SQUARED, SUM_E_CROSS_B, FIELD_SUMS = SUM_E_CROSS_B + 3 };
typedef struct {
  ExactSum sum[FIELD_SUMS];
  int64_t hash;
  float gauss_error; // the largest, as a difference of E across a cell
} FieldTotals;
typedef struct {
  Grid grid;
  Fields fields; // for sum_fields, with the filtered charge
  FieldTotals *totals;
} FieldSum;
DECLARE_KERNEL(sum_fields, FieldSum, int64_t)
DECLARE_KERNEL(hash_fields, FieldSum, int64_t)

// A quantity in each cell, as an array in grid.current.
typedef struct {
  Grid grid;
  Fields fields;
  QuantityKind kind; // E, B, J or div E
  int component;
  bool centred;
  real scale;
  real *samples;
} FieldSample;
DECLARE_KERNEL(sample_field, FieldSample, Box)

INLINE bool quantity_staggered(QuantityKind kind, int component, int axis) {
  return kind != QUANTITY_DIV_E && staggered((kind == QUANTITY_B ? FIELD_B : 0) + component, axis);
}

typedef struct {
  Grid grid;
  Store store;
  Moment moment;
  double weight[MAX_SPECIES]; // in units of the sums
  int64_t *sums;
  double scale; // from sums to samples
  bool divide;  // the samples by the scaled sums, in place of setting them
  real *samples;
} MomentSample;
DECLARE_KERNEL(sum_moment_in_cells, MomentSample, int64_t)
DECLARE_KERNEL(sample_moment, MomentSample, Box)

// Means of the samples over blocks of cells, for a box of blocks, with x running slowest.
typedef struct {
  Grid grid;
  const real *samples;
  int block[3];
  Box piece;
  int stored_end; // along x, where the computed cells end
  real vacuum;    // the value beyond it
  real *means;
} BlockMeans;
DECLARE_KERNEL(average_blocks, BlockMeans, int64_t)

// The particles of all species in each of a rank's planes along x.
typedef struct {
  Grid grid;
  Store store;
  int64_t *load;
} PlaneCount;
DECLARE_KERNEL(count_in_planes, PlaneCount, int64_t)
