// Any quantity of the fields or the particles, as one value in each cell on the device.
#pragma once

#include "base/staging.h"
#include "run/simulation.h"

// Each is one component in grid.current. Those that no quantity of the deck needs are NULL.
typedef struct {
  real *samples;
  real *divisor;     // of a ratio of moments
  real *velocity[3]; // of the frame that a temperature is taken in
} Sampler;

// What sums over particles are averaged over, before any ratio of them is taken.
typedef enum {
  SPREAD_SMOOTHED, // the neighbouring cells, if the deck asks for smoothing
  SPREAD_PLANES,   // each whole plane across x; E, B and J are then averaged too
} Spread;

void sampler_create(Sampler *sampler, Memory *memory, const Simulation *simulation);

// One dump in the making. Its quantities share a divisor and a velocity where they can.
typedef struct {
  const Sampler *sampler;
  Simulation *simulation;
  Spread spread;
  const Staging *staging;
  QuantityKind divisor_kind;
  unsigned divisor_species, velocity_species; // of what the sampler holds; 0 at first
} Sampling;

// Collective. Fills `samples`. J is that of the last step, so this must come before a census.
void sampler_take(Sampling *sampling, const Quantity *quantity, int component);

// Whether E, B and J stay on their Yee points.
static inline bool samples_are_raw(const Deck *deck, Spread spread) {
  return deck->fields.as_is && spread != SPREAD_PLANES;
}
