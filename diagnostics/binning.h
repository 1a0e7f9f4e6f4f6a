// The kernel behind every histogram. One pass over a species fills several.
#pragma once

#include "diagnostics/measure.h"

// A particle is binned by a key, which rises with the axis's variable and is cheap to compute:
// places in cells, squares for magnitudes and the energy, minus the cosine for the pitch angle.
// A bin includes its lower edge, and the last also its upper one.
typedef struct {
  Variable variable;
  int bins;
  double low, high;
  double width, inverse_width; // where the keys of the edges are evenly spaced
  const double *edges;         // else all bins + 1 of them, on the device
} BinAxis;

INLINE bool axis_holds(const BinAxis *axis, double key) {
  return (key >= axis->low) & (key <= axis->high);
}

// Comparing with the nearest edge undoes the rounding of the product. A key outside the axis gets
// some bin too.
INLINE int even_bin(const BinAxis *axis, double key) {
  const double edge = rint((key - axis->low) * axis->inverse_width), last = axis->bins - 1;
  const double bin = edge + (key < axis->low + edge * axis->width ? -1.0 : 0.0);
  const double from_zero = bin > 0 ? bin : 0;
  return (int)(from_zero < last ? from_zero : last);
}

typedef struct {
  int64_t outside[2];  // below and above the range of an axis
  float largest_value; // the largest size among them, in a histogram whose range grows
} Outliers;

// The counts form rows along the first axis. A lone axis has rows of one column.
typedef struct {
  BinAxis axis[2];
  int axis_count, columns;
  double window[2]; // particles count from the first x up to, not including, the second; in cells
  Boost boost;
  bool needs_field, grows;
  int first_row; // of `counts`
  int64_t *counts;
  Outliers *outliers;
} Binning;

typedef struct {
  int first, end;
} Rows;

// The rows that particles in the cells from `lo` up to `hi` along x can fall in.
INLINE Rows binning_rows(const Binning *binning, int lo, int hi) {
  const BinAxis *axis = &binning->axis[0];
  const double first = fmax((double)lo, binning->window[0]);
  const double last = fmin(hi - 1.0 / ONE_CELL, binning->window[1]);
  Rows rows = {0, first <= last ? axis->bins : 0};
  if (axis->variable == VARIABLE_X && first <= last) {
    rows.first = even_bin(axis, first);
    rows.end = even_bin(axis, last) + 1;
  }
  return rows;
}

enum { BINNINGS_PER_PASS = 8 }; // a kernel's arguments must fit in 4 KB
typedef struct {
  Grid grid;
  Store store;
  Fields fields;
  int species, count;
  Binning binning[BINNINGS_PER_PASS];
} BinningPass;
DECLARE_KERNEL(bin_particles, BinningPass, int64_t)
// With fewer registers, for a pass in which nothing needs a boost or the field.
DECLARE_KERNEL(bin_particles_plainly, BinningPass, int64_t)
