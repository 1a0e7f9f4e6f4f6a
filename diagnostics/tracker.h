// The shock tracker. The front is found afresh from the particles whenever it is asked for; its
// speed comes from the fronts at every TRACK_PERIOD-th step, whatever else a run writes.
#pragma once

#include "run/simulation.h"

// In the wall frame. Until a shock has formed it rests at the wall, with a compression of 1.
typedef struct {
  int front;          // the first cell upstream
  double speed;       // in c
  double compression; // the density from 0.2 to 0.8 of the way to the front, over the upstream one
} Shock;

// A weighted least-squares line through the fronts so far, in steps and cells.
typedef struct {
  double weight, mean_step, mean_front;
  double step_variance, covariance; // times the weight
  double next_step;                 // whose front is still to be added
} FrontFit;

typedef struct {
  FrontFit fit; // the only state
  Shock shock;
  int64_t shock_step;          // that `shock` is of
  int64_t *device_load, *load; // the weighted particles in each of this rank's planes along x
} Tracker;

void tracker_create(Tracker *tracker, Memory *memory, const Simulation *simulation);

bool tracker_due(const Simulation *simulation);

// Collective. Must be called at each step that is due. All 0 if the deck drives no shock.
Shock tracker_look(Tracker *tracker, const Simulation *simulation);

// In the deck's units.
static inline double shock_position(const Shock *shock, const Deck *deck) {
  return deck_box_start(deck, 0) + shock->front * deck->dx;
}
