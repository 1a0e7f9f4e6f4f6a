#include "grid/front.h"

#include "grid/grid.h"

// Lengths in a deck are decimal fractions, which a whole number of cells may miss by rounding.
static const double WHOLE_CELL_SLACK = 1e-6;

double front_free_edge(const Deck *deck, int64_t step) {
  const double moving_time = fmax((double)step * deck->dt - deck->injection_start, 0);
  return deck->edge_origin + WHOLE_CELL_SLACK + deck->injector_velocity * moving_time / deck->dx;
}

Front front_at(const Deck *deck, int64_t step) {
  const int cells = (int)deck->resolution[0], layer = (int)deck->match_cells[0][1];
  Front front = {(int)deck->match_cells[0][0], cells - layer, cells - layer, cells};
  if (!deck->problem->injector) return front;

  // Two cells at least, so that no move meets both the wall and the edge.
  front.edge = (int)fmin(fmax(front_free_edge(deck, step), front.start + 2), front.edge);
  // The layer keeps clear of the filtered charge, so that the cells it leaves are true vacuum.
  const int gap = (int)deck->filter_passes + SHAPE_REACH(deck->shape_order) + 1;
  if (deck_layer_can_move(deck)) front.layer_start = min_int(front.edge + gap, front.layer_start);
  front.layer_end = front.layer_start + layer;
  return front;
}

double inflow_speed(const Deck *deck) {
  return deck->drift_ux / sqrt(1 + deck->drift_ux * deck->drift_ux) * deck->dt / deck->dx;
}

double plasma_length(const Deck *deck, int64_t step) {
  const Front front = front_at(deck, step);
  if (!deck->problem->injector) return front.edge - front.start;
  const double supplied = front.edge - front.start + inflow_speed(deck) * (double)step;
  if (deck->particle_boundary[0][0] == PARTICLE_REFLECT) return supplied;
  // Plasma leaves again, unless a conducting wall lets the field pile up and stop it.
  return deck->field_boundary[0][0] == FIELD_MATCH ? fmin(supplied, 1.5 * front.edge) : supplied;
}

double most_particles(const Deck *deck, int64_t step) {
  return plasma_length(deck, step) * (double)(deck->resolution[1] * deck->resolution[2]) *
         deck->ppc0;
}
