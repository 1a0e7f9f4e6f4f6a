// A generator's plasma as its kernels take it: checked, and thinned to its density.
#pragma once

#include "generator/file.h"

#include "backend/kernel.h"
#include "particles/generator.h"

// Rounding may take a formula this far past its own bound.
#define BOUND_SLACK (1 + 1e-9)

// The place that lies a `fraction` into a cell along an axis, in the deck's units.
KERNEL_INLINE double place_along(const Setup *setup, const Grid *grid, double dx, int axis,
                                 int cell, double fraction) {
  return setup->low[axis] + ((double)(cell + (axis ? 0 : grid->moved)) + fraction) * dx;
}

// A faulty gas would keep the samplers from ending, so a cold one at rest takes its place.
KERNEL_INLINE Population checked_gas(Population gas, Tally *tally) {
  const double most = 1e15;
  bool sound = gas.temperature >= 0 && gas.temperature < most;
  EACH (c, 3) sound = sound && fabs(gas.drift[c]) < most;
  if (!sound) atomic_or(&tally->faults, FAULT_GENERATOR_GAS);
  gas.temperature = sound ? gas.temperature : 0;
  EACH (c, 3) gas.drift[c] = sound ? gas.drift[c] : 0;
  return gas;
}

// The `ordinal`-th of a sequence that covers [0, 1) far more evenly than random numbers do.
KERNEL_INLINE double even_uniform(uint32_t start, int64_t ordinal) {
  return (uint32_t)(start + (uint32_t)ordinal * SCATTER) * 0x1p-32;
}

// Points are drawn for the bound on the density, each with a level below that bound.
typedef struct {
  double time, level;
  double most_flowing; // a higher density would bring in more than the memory was planned for
} Thinning;

// A species takes a point if its density is above the level. Returns bit s for species s.
KERNEL_INLINE unsigned species_at(const Recipe *recipe, const Store *store, const double x[3],
                                  Thinning thinning) {
  unsigned present = 0;
  double charge = 0, largest = 0;
  for (int s = 0; s < store->species_count; s++) {
    const double density = density_at(&recipe->setup, s, x, thinning.time);
    if (!(density >= 0)) atomic_or(&store->tally->faults, FAULT_GENERATOR_DENSITY);
    if (density > recipe->density_bound * BOUND_SLACK)
      atomic_or(&store->tally->faults, FAULT_GENERATOR_BOUND);
    else if (density > thinning.most_flowing * BOUND_SLACK)
      atomic_or(&store->tally->faults, FAULT_GENERATOR_INFLOW);
    if (!(density > thinning.level)) continue;
    present |= 1U << s;
    charge += recipe->charge[s];
    largest = fmax(largest, fabs(recipe->charge[s]));
  }
  if (fabs(charge) > 1e-9 * largest) atomic_or(&store->tally->faults, FAULT_GENERATOR_CHARGE);
  return present;
}
