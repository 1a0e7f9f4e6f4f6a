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
  Fields fields;
  QuantityKind kind;
  Moment moment;
  const real *velocity[3]; // of the frame that a pressure is taken in, in each cell
  bool by_planes; // whether the first cell of a plane across x has the velocity of them all
  double weight[MAX_SPECIES]; // in units of the sums
  int64_t *sums;
  double scale; // from sums to samples
  real *samples;
} MomentSample;
DECLARE_KERNEL(sum_moment_in_cells, MomentSample, int64_t)
DECLARE_KERNEL(sum_pressure_in_cells, MomentSample, int64_t)
DECLARE_KERNEL(sample_moment, MomentSample, Box)

// Gives 0 where the divisor is.
typedef struct {
  Grid grid;
  real *samples;
  const real *divisor;
} SampleRatio;
DECLARE_KERNEL(divide_samples, SampleRatio, Box)

// Along one axis, with the samples mirrored in walls so that their total is kept.
typedef struct {
  Grid grid;
  const real *samples; // with a fresh halo
  real *smoothed;
  int stored_end; // along x, where the computed cells end
  int axis, reach;
  double weight[MAX_SMOOTHING_ORDER / 2 + 1];
} Smoothing;
DECLARE_KERNEL(smooth_samples, Smoothing, Box)

// Sums the samples over this rank's part of some planes across x; and, once the sums are those of
// the whole planes, puts their means in place of the samples.
typedef struct {
  Grid grid;
  real *samples;
  Box planes;
  ExactSum *sums;
  Tally *tally;
} PlaneMeans;
DECLARE_KERNEL(sum_planes, PlaneMeans, int64_t)
DECLARE_KERNEL(store_plane_means, PlaneMeans, Box)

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

// The particles of all species in each of a rank's planes along x, summed by weight.
typedef struct {
  Grid grid;
  Store store;
  int64_t weight[MAX_SPECIES];
  int64_t *load;
} PlaneCount;
DECLARE_KERNEL(count_in_planes, PlaneCount, int64_t)

// Adds to the tally's flows what one matching layer does in some steps, at its present rate.
typedef struct {
  Grid grid;
  Fields fields;
  Box cells; // this rank's part of the layer
  int axis, side;
  int back; // the layer's outermost cell along the axis
  int steps;
} LayerFlow;
DECLARE_KERNEL(sum_layer_flow, LayerFlow, int64_t)
