#include "grid/front.h"

#include "grid/grid.h"

// Lengths in a deck are decimal fractions, which a whole number of cells may miss by rounding.
static const double WHOLE_CELL_SLACK = 1e-6;

// Where the edge would be in a box without ends, before rounding down.
static double free_edge(const Deck *deck, int64_t step) {
  const double moving_time = fmax((double)step * deck->dt - deck->injection_start, 0);
  return deck->travel.edge_origin + WHOLE_CELL_SLACK +
         deck->injector_velocity * moving_time / deck->dx;
}

// The layer keeps clear of the filtered charge, so that the cells it leaves are true vacuum.
int front_gap(const Deck *deck) {
  return (int)deck->filter_passes + SHAPE_REACH(deck->shape_order) + 1;
}

// In a window the layer must be free to move on, so it stops short of where stencils meet the wall.
// Where the upstream field varies, particles must not feel the layer, which lacks its wave.
int front_last_edge(const Deck *deck) {
  const int kept_clear = deck_has_window(deck)          ? front_gap(deck) + 3
                         : deck->generator.field_varies ? front_gap(deck)
                                                        : 0;
  return (int)(deck->resolution[0] - deck->match_cells[0][1]) - kept_clear;
}

double front_resumed_origin(const Deck *deck, const Deck *before, int64_t step) {
  const double free = free_edge(before, step), stop = front_last_edge(before);
  const double place = free < stop + 1 ? free : stop + 0.5;
  return deck->travel.edge_origin + (place - free_edge(deck, step));
}

Front front_at(const Deck *deck, int64_t step) {
  const int cells = (int)deck->resolution[0], layer = (int)deck->match_cells[0][1];
  Front front = {(int)deck->match_cells[0][0], cells - layer, cells - layer, cells};
  if (!deck->problem->injector) return front;

  // Two cells at least, so that no move meets both the wall and the edge.
  front.edge = (int)fmin(fmax(free_edge(deck, step), front.start + 2), front_last_edge(deck));
  if (deck_layer_can_move(deck))
    front.layer_start = min_int(front.edge + front_gap(deck), front.layer_start);
  front.layer_end = front.layer_start + layer;
  return front;
}

double inflow_speed(const Deck *deck) {
  return upstream_speed(&(Setup){.drift_ux = deck->drift_ux}) * deck->dt / deck->dx;
}

double plasma_length(const Deck *deck, int64_t step) {
  const Front front = front_at(deck, step);
  if (!deck->problem->injector) return front.edge - front.start;
  const double supplied = front.edge - front.start + inflow_speed(deck) * (double)step;
  if (deck_has_window(deck)) return deck->window_plasma;
  if (deck->particle_boundary[0][0] == PARTICLE_REFLECT) return supplied;
  // Plasma leaves again, unless a conducting wall lets the field pile up and stop it.
  return deck->field_boundary[0][0] == FIELD_MATCH ? fmin(supplied, 1.5 * front.edge) : supplied;
}

double most_particles(const Deck *deck, int64_t step) {
  return plasma_length(deck, step) * (double)(deck->resolution[1] * deck->resolution[2]) *
         deck_densest_ppc(deck);
}
