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
  for (int64_t i = first; i < first + lanes; i++)
    args->samples[i] = (real)(args->scale * (double)args->sums[i]);
}

CELL_KERNEL(divide_samples, SampleRatio) {
  const int64_t first = layout_index(&args->grid.current, cell);
  for (int64_t i = first; i < first + lanes; i++)
    args->samples[i] = args->divisor[i] != 0 ? args->samples[i] / args->divisor[i] : 0;
}

// The sample `shift` cells along an axis.
KERNEL_INLINE real sample_beside(const Smoothing *smoothing, const int cell[3], int shift) {
  const Grid *grid = &smoothing->grid;
  int place[3] = {cell[0], cell[1], cell[2]};
  EACH (a, DIM) {
    place[a] += a == smoothing->axis ? shift : 0;
    while (!grid->periodic[a] && (place[a] < 0 || place[a] >= grid->cells[a]))
      place[a] = (place[a] < 0 ? 0 : 2 * grid->cells[a]) - 1 - place[a];
  }
  const bool vacuum = !grid->periodic[0] && place[0] >= smoothing->stored_end;
  return vacuum ? 0 : smoothing->samples[layout_index(&grid->current, place)];
}

CELL_KERNEL(smooth_samples, Smoothing) {
  for (int l = 0; l < lanes; l++) {
    const int here[3] = {cell[0] + l, cell[1], cell[2]};
    double sum = 0;
    for (int k = -args->reach; k <= args->reach; k++)
      sum += args->weight[k < 0 ? -k : k] * sample_beside(args, here, k);
    args->smoothed[layout_index(&args->grid.current, here)] = (real)sum;
  }
}

// A member adds up a run of cells along y, beside those of its neighbours along x.
TEAM_KERNEL(sum_planes, PlaneMeans) {
  enum { RUN = 32 };
  const Box *planes = &args->planes;
  Box runs = *planes;
  runs.lo[1] = 0, runs.hi[1] = (int)divide_up(box_size(planes, 1), RUN);
  LAUNCH_EACH (i, box_volume(&runs)) {
    int cell[3];
    box_cell(&runs, i, DIM, cell);
    const int first = planes->lo[1] + cell[1] * RUN, end = min_int(first + RUN, planes->hi[1]);
    ExactSum sum = {{0, 0, 0}};
    for (cell[1] = first; cell[1] < end; cell[1]++)
      exact_add_checked(&sum, args->samples[layout_index(&args->grid.current, cell)], args->tally);
    EACH (k, 3) atomic_add_long(&args->sums[cell[0] - planes->lo[0]].limb[k], sum.limb[k]);
  }
}

CELL_KERNEL(store_plane_means, PlaneMeans) {
  const double cells = (double)args->grid.cells[1] * args->grid.cells[2];
  const ExactSum *sums = args->sums + (cell[0] - args->planes.lo[0]);
  real *samples = args->samples + layout_index(&args->grid.current, cell);
  for (int l = 0; l < lanes; l++) samples[l] = (real)(exact_value(&sums[l]) / cells);
}

KERNEL_INLINE real block_mean(const BlockMeans *means, const int place[3]) {
  Box block = {{0, 0, 0}, {1, 1, 1}};
  EACH (a, DIM) {
    block.lo[a] = place[a] * means->block[a];
    block.hi[a] = min_int(block.lo[a] + means->block[a], means->grid.cells[a]);
  }
  double sum = 0;
  int cell[3];
  for (cell[2] = block.lo[2]; cell[2] < block.hi[2]; cell[2]++)
    for (cell[1] = block.lo[1]; cell[1] < block.hi[1]; cell[1]++)
      for (cell[0] = block.lo[0]; cell[0] < block.hi[0]; cell[0]++)
        sum += cell[0] < means->stored_end
                   ? means->samples[layout_index(&means->grid.current, cell)]
                   : means->vacuum;
  return (real)(sum / (double)box_volume(&block));
}

TEAM_KERNEL(average_blocks, BlockMeans) {
  const Box *piece = &args->piece;
  const bool single = (args->block[0] | args->block[1] | args->block[2]) == 1;
  LAUNCH_EACH (i, box_volume(piece)) {
    int place[3] = {0, 0, 0};
    unsigned rest = (unsigned)i;
    EACH (k, DIM) {
      const int a = DIM - 1 - k, size = box_size(piece, a);
      place[a] = piece->lo[a] + (int)(a ? rest % size : rest);
      rest /= size;
    }
    args->means[i] = single && place[0] < args->stored_end
                         ? args->samples[layout_index(&args->grid.current, place)]
                         : block_mean(args, place);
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

// A step takes 2 damping (F - upstream) from each component F. The back of the layer holds E at its
// upstream value, and the Yee scheme pairs that with B half a cell inside.
TEAM_KERNEL(sum_layer_flow, LayerFlow) {
  const Fields *fields = &args->fields;
  const real *upstream = fields->walls.upstream;
  ExactSum absorbed = {{0, 0, 0}}, poynting = {{0, 0, 0}};
  LAUNCH_EACH (i, box_volume(&args->cells)) {
    int cell[3];
    box_cell(&args->cells, i, DIM, cell);
    double value[FIELD_COMPONENTS], loss = 0, flux = 0;
    EACH (c, FIELD_COMPONENTS) value[c] = *field_at(fields, c, cell);
    EACH (a, DIM) {
      const int next = (a + 1) % 3, last = (a + 2) % 3, is_axis = a == args->axis;
      EACH (c, FIELD_COMPONENTS) {
        const Reals damping = layer_damping(&fields->walls, c, a, args->side, lane_ints(cell[a]));
        loss += is_axis * 2.0 * lane_first(damping) * (value[c] - upstream[c]) * value[c];
      }
      flux +=
          (is_axis & (cell[a] == args->back)) * (upstream[FIELD_E + next] * value[FIELD_B + last] -
                                                 upstream[FIELD_E + last] * value[FIELD_B + next]);
    }
    flux *= args->side ? -fields->courant : fields->courant;
    exact_add_checked(&absorbed, args->steps * loss, fields->tally);
    exact_add_checked(&poynting, args->steps * flux, fields->tally);
  }
  team_add_to_exact(&fields->tally->flows.absorbed, &absorbed);
  team_add_to_exact(&fields->tally->flows.poynting, &poynting);
}
