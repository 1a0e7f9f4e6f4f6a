// Totals over the whole box. Every call is collective, and gives all ranks the same answer.
#pragma once

#include "base/staging.h"
#include "diagnostics/measure.h"
#include "run/simulation.h"

// Energies are box means in n0 m0 c^2, without rest mass.
typedef struct {
  int64_t particles[MAX_SPECIES];
  double kinetic[MAX_SPECIES];
  double field_mean[FIELD_SUMS];
  double electric, magnetic;
  double gauss_residual;                           // in q0 n0
  double load_imbalance;                           // the largest count of a rank over the mean
  int64_t entered[MAX_SPECIES], left[MAX_SPECIES]; // since step 0
  double energy_entered, energy_left;              // with those particles
  double energy_escaped; // the part of energy_left that energetic ones took through the injector
  double energy_poynting, energy_absorbed; // in through open sides, and lost in their layers
  double energy_dropped;                   // of particles and fields, by the moving window
} Census;

// Overwrites the filtered current of the last step.
Census census_take(Simulation *simulation, const Staging *staging);

// One of output.stats.quantities.
double census_quantity(const Census *census, const Simulation *simulation, const Staging *staging,
                       const Quantity *quantity);

// Of all fields and particles, whatever their order and their ranks.
uint64_t state_checksum(const Simulation *simulation, const Staging *staging);

// The flows of all ranks together.
Flows flows_total(const Simulation *simulation);
