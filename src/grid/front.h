// Where the injector stands, and what it means for the extent of the run. All are closed forms of
// the step, in cells, so nothing drifts however long the run is.
//
//   wall | plasma ........ | vacuum gap | matching layer | upstream fields, not computed
//                        edge       layer_start      layer_end
#pragma once

#include "deck/deck.h"

typedef struct {
  int start; // of the plasma, beyond any matching layer on the left
  int edge, layer_start, layer_end;
} Front;

// Without an injector, the plasma and the layer end where the box allows.
Front front_at(const Deck *deck, int64_t step);

// The cells of vacuum between the edge and a layer that moves with it.
int front_gap(const Deck *deck);

// Where the edge stops at the far end of the box.
int front_last_edge(const Deck *deck);

// The edge_origin with which `deck` has its edge where `before` has it at a step. An edge that had
// stopped starts again from there, not from where it would be.
double front_resumed_origin(const Deck *deck, const Deck *before, int64_t step);

// The upstream plasma's speed, in cells per step.
double inflow_speed(const Deck *deck);

// An upper bound on the plasma present at a step, as the length it would fill upstream at the
// generator's bound on the density.
double plasma_length(const Deck *deck, int64_t step);

// The same bound, in particles of all species.
double most_particles(const Deck *deck, int64_t step);
