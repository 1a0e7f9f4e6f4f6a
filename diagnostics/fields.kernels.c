#include "diagnostics/cell_values.h"

#include "base/tally_kernel.h"

CELL_KERNEL(sample_field, FieldSample) {
  const Reals value = args->centred
                          ? centred_value(&args->fields, args->kind, args->component, cell)
                          : raw_value(&args->fields, args->kind, args->component, cell);
  lane_store(args->samples + layout_index(&args->grid.current, cell), args->scale * value, lanes);
}

CELL_KERNEL(sample_moment, MomentSample) {
  const int64_t first = layout_index(&args->grid.current, cell);
  for (int64_t i = first; i < first + lanes; i++) {
    const double value = args->scale * (double)args->sums[i];
    args->samples[i] = (real)(args->divide && value != 0 ? args->samples[i] / value : value);
  }
}

TEAM_KERNEL(average_blocks, BlockMeans) {
  const Grid *grid = &args->grid;
  LAUNCH_EACH (i, box_volume(&args->piece)) {
    Box block = {{0, 0, 0}, {1, 1, 1}};
    unsigned rest = (unsigned)i;
    EACH (k, DIM) {
      const int a = DIM - 1 - k, size = box_size(&args->piece, a);
      block.lo[a] = (args->piece.lo[a] + (int)(a ? rest % size : rest)) * args->block[a];
      block.hi[a] = min_int(block.lo[a] + args->block[a], grid->cells[a]);
      rest /= size;
    }
    double sum = 0;
    int cell[3];
    for (cell[2] = block.lo[2]; cell[2] < block.hi[2]; cell[2]++)
      for (cell[1] = block.lo[1]; cell[1] < block.hi[1]; cell[1]++)
        for (cell[0] = block.lo[0]; cell[0] < block.hi[0]; cell[0]++)
          sum += cell[0] < args->stored_end ? args->samples[layout_index(&grid->current, cell)]
                                            : args->vacuum;
    args->means[i] = (real)(sum / (double)box_volume(&block));
  }
}

// The largest error of Gauss's law among some cells, apart from walls and matching layers.
KERNEL_INLINE float gauss_error(const Fields *fields, const int cell[3], int lanes) {
  Box clear = fields->walls.clear;
  EACH (a, DIM) clear.lo[a] += fields->walls.strength[a][0] > 0;
  real error[LANES];
  lane_store(error,
             field_divergence(fields, FIELD_E, cell, 0) -
                 fields->field_per_quantum * filtered_sum(fields, 0, cell),
             LANES);
  float largest = 0;
  EACH (l, LANES) {
    const int node[3] = {cell[0] + l, cell[1], cell[2]};
    if (l < lanes && box_contains(&clear, node)) largest = fmaxf(largest, fabsf((float)error[l]));
  }
  return largest;
}

TEAM_KERNEL(sum_fields, FieldSum) {
  const Fields *fields = &args->fields;
  const Box box = fields_update_box(fields, 0, 0);
  Box groups = box; // of LANES cells
  groups.lo[0] = 0, groups.hi[0] = (int)divide_up(box_size(&box, 0), LANES);

  ExactSum sum[FIELD_SUMS];
  EACH (k, FIELD_SUMS)
    EACH (limb, 3) sum[k].limb[limb] = 0;
  float largest_error = 0;
  LAUNCH_EACH (i, box_volume(&groups)) {
    int cell[3];
    box_cell(&groups, i, DIM, cell);
    cell[0] = box.lo[0] + cell[0] * LANES;
    const int lanes = min_int(box.hi[0] - cell[0], LANES);

    Reals term[FIELD_SUMS], e[3], b[3];
    term[SUM_E_SQUARED] = term[SUM_B_SQUARED] = lane_reals(0);
    EACH (c, 3) {
      const Reals raw_e = raw_value(fields, QUANTITY_E, c, cell);
      const Reals raw_b = raw_value(fields, QUANTITY_B, c, cell);
      term[SUM_E_SQUARED] += raw_e * raw_e;
      term[SUM_B_SQUARED] += raw_b * raw_b;
      e[c] = centred_value(fields, QUANTITY_E, c, cell);
      b[c] = centred_value(fields, QUANTITY_B, c, cell);
    }
    EACH (c, 3) term[SUM_E_CROSS_B + c] = lane_cross(e, b, c);
    EACH (k, FIELD_SUMS) {
      real values[LANES];
      lane_store(values, term[k], LANES);
      EACH (l, LANES)
        if (l < lanes) exact_add_checked(&sum[k], values[l], fields->tally);
    }
    largest_error = fmaxf(largest_error, gauss_error(fields, cell, lanes));
  }
  EACH (k, FIELD_SUMS) team_add_to_exact(&args->totals->sum[k], &sum[k]);
  if (largest_error > 0) atomic_max(&args->totals->gauss_error, largest_error);
}

TEAM_KERNEL(hash_fields, FieldSum) {
  const Box box = fields_update_box(&args->fields, 0, 0);
  uint64_t sum = 0;
  LAUNCH_EACH (i, box_volume(&box)) {
    int cell[3];
    box_cell(&box, i, DIM, cell);
    uint64_t hash = grid_cell_number(&args->grid, cell);
    EACH (c, FIELD_COMPONENTS) hash = hash_add_real(hash, *field_at(&args->fields, c, cell));
    sum += hash;
  }
  team_add_to_total(&args->totals->hash, (int64_t)sum);
}
