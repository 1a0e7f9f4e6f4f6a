#include "checkpoint/lengthen.h"

#include "checkpoint/checkpoint.h"
#include "checkpoint/kernels.h"
#include "deck/edits.h"

// An edge that had stopped at the old layer starts again from there, not from where it would be.
void checkpoint_carry_edge(Deck *deck, const Deck *saved, int64_t step) {
  deck->edge_origin = saved->edge_origin;
  if (!deck_is_longer(deck, saved)) return;
  const double stop = (double)(saved->resolution[0] - saved->match_cells[0][1]);
  const double place = fmin(front_free_edge(saved, step), stop + 0.5);
  deck->edge_origin += place - front_free_edge(deck, step);
}

// In a step the layer leaves only vacuum. Here it leaves cells that the filtered charge reaches.
void move_layer_clear(Simulation *simulation, Front old) {
  Fields *fields = &simulation->fields;
  const Front clear = front_at(simulation->deck, simulation->step);
  fields_place_layer(fields, clear);
  simulation_filter_charge(simulation);
  fields_place_layer(fields, old);
  for (Front front = old; front.layer_start < clear.layer_start;) {
    Box plane = fields_update_box(fields, 0, 0);
    plane.lo[0] = max_int(plane.lo[0], front.layer_start);
    plane.hi[0] = min_int(plane.hi[0], front.layer_start + 1);
    // A side wall holds its Ex.
    for (int a = 1; a < 3; a++) plane.lo[a] = max_int(plane.lo[a], !fields->grid.periodic[a]);
    front.layer_start++, front.layer_end++;
    fields_follow_front(fields, front);
    add_charge_to_ex(fields, plane);
    exchange_halo(&simulation->exchange, (Cargo){CARGO_FIELDS, fields->values});
  }
}
