#include "fields/new_wall.h"

#include "base/tally_kernel.h"
#include "fields/yee.h"

CELL_KERNEL(raise_wall, NewWall) {
  const Fields *fields = &args->fields;
  EACH (c, 2) lane_store(field_at(fields, FIELD_E + 1 + c, cell), lane_reals(0), lanes);
  if (on_side_wall(&args->grid, cell)) return;
  for (int x = args->cells.hi[0]; x > 0; x--) {
    const int node[3] = {x, cell[1], cell[2]}, below[3] = {x - 1, cell[1], cell[2]};
    const Reals rise = fields->field_per_quantum * filtered_sum(fields, 0, node) -
                       field_divergence(fields, FIELD_E, node, 1);
    lane_store(field_at(fields, FIELD_E, below), lane_load(field_at(fields, FIELD_E, node)) - rise,
               lanes);
  }
}

TEAM_KERNEL(tally_dropped_fields, NewWall) {
  const Fields *fields = &args->fields;
  ExactSum sum = {{0, 0, 0}};
  LAUNCH_EACH (i, box_volume(&args->cells)) {
    int cell[3];
    box_cell(&args->cells, i, DIM, cell);
    double excess = 0;
    EACH (c, FIELD_COMPONENTS) {
      const double value = *field_at(fields, c, cell), upstream = fields->walls.upstream[c];
      excess += (value * value - upstream * upstream) / 2;
    }
    exact_add_checked(&sum, args->sign * excess, fields->tally);
  }
  team_add_to_exact(&fields->tally->flows.dropped_fields, &sum);
}
