// How the kernels of the diagnostics read the fields of a cell.
#pragma once

#include "diagnostics/measure.h"
#include "fields/yee.h"

// A quantity at its own point of the Yee cell. Beyond the cells that the solver updates there is
// no current, and div E has no meaning on a wall.
KERNEL_INLINE Reals raw_value(const Fields *fields, QuantityKind kind, int c, const int cell[3]) {
  if (kind == QUANTITY_E) return lane_load(field_at(fields, FIELD_E + c, cell));
  if (kind == QUANTITY_B) return lane_load(field_at(fields, FIELD_B + c, cell));

  Box known = fields_update_box(fields, 0, 1);
  EACH (a, DIM)
    if (kind == QUANTITY_DIV_E && !fields->grid.periodic[a]) known.lo[a] = max_int(known.lo[a], 1);
  const int row[3] = {known.lo[0], cell[1], cell[2]};
  if (!box_contains(&known, row)) return lane_reals(0);
  const Ints x = cell[0] + lane_numbers();
  const Reals is_known = lane_to_reals((x >= known.lo[0]) & (x < known.hi[0]) & 1);
  return is_known * (kind == QUANTITY_J ? filtered_sum(fields, c, cell)
                                        : field_divergence(fields, FIELD_E, cell, 0));
}

// The mean of the values around the cell's centre.
KERNEL_INLINE Reals centred_value(const Fields *fields, QuantityKind kind, int c,
                                  const int cell[3]) {
  Reals value[1 << DIM];
  EACH (corner, 1 << DIM) {
    int point[3] = {cell[0], cell[1], cell[2]};
    EACH (a, DIM) point[a] += corner >> a & 1 && !quantity_staggered(kind, c, a);
    value[corner] = raw_value(fields, kind, c, point);
  }
  EACH (a, DIM)
    EACH (k, 1 << (DIM - 1 - a)) value[k] = (real)0.5 * (value[2 * k] + value[2 * k + 1]);
  return value[0];
}
