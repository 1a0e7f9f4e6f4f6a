#include "run/window.h"

#include "fields/new_wall.h"

_Static_assert((int)WINDOW_STRIDE <= MAX_CUT_MOVE, "the cuts could not keep up");

void window_aim(Simulation *simulation, int front) {
  Deck *deck = &simulation->moving_deck;
  if (deck_has_window(deck))
    deck->travel.goal = deck->travel.moved + front - llround(deck->window_downstream / deck->dx);
}

// No slab is so narrow that these planes would reach the second.
static NewWall first_planes(const Fields *fields, int planes, int sign) {
  NewWall wall = {fields->grid, *fields, fields->grid.own, sign};
  wall.cells.hi[0] = min_int(wall.cells.hi[0], planes);
  return wall;
}

static void move_box(Simulation *simulation) {
  Deck *deck = &simulation->moving_deck;
  deck->travel.edge_origin = front_resumed_origin(deck, deck, simulation->step) - WINDOW_STRIDE;
  deck->travel.moved += WINDOW_STRIDE;
  domain_move_box(&simulation->domain, WINDOW_STRIDE);
  fields_move_box(&simulation->fields, &simulation->domain.grid, front_at(deck, simulation->step));
  store_move_box(&simulation->store, &simulation->domain.grid);
  simulation_plan_exchange(simulation);
}

void window_follow(Simulation *simulation) {
  const Travel *travel = &simulation->deck->travel;
  if (travel->goal < travel->moved + WINDOW_STRIDE) return;
  Fields *fields = &simulation->fields;
  // The new wall's images change the filtered charge in so many planes.
  const int disturbed = fields->filter.passes + grid_shape_reach(&fields->grid);

  NewWall before = first_planes(fields, WINDOW_STRIDE + disturbed, 1);
  tally_dropped_fields(&before, device_teams());
  Advance advance = simulation_advance(simulation);
  particles_drop(&advance, WINDOW_STRIDE);
  move_box(simulation);

  simulation_filter_charge(simulation);
  NewWall after = first_planes(fields, disturbed, -1);
  Box wall_plane = after.cells;
  wall_plane.hi[0] = min_int(wall_plane.hi[0], 1);
  raise_wall(&after, wall_plane);
  tally_dropped_fields(&after, device_teams());
  exchange_halo(&simulation->exchange, (Cargo){CARGO_FIELDS, fields->values});
}
