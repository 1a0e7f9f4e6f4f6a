#include "checkpoint/lengthen.h"

#include "checkpoint/checkpoint.h"
#include "checkpoint/kernels.h"
#include "deck/edits.h"

void checkpoint_carry_travel(Deck *deck, const Deck *saved, int64_t step) {
  deck->travel = saved->travel;
  if (deck_is_longer(deck, saved))
    deck->travel.edge_origin = front_resumed_origin(deck, saved, step);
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
