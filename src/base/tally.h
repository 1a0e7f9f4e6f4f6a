// What kernels report to the host: faults, and sums that do not depend on the order of their terms.
#pragma once

#include "base/types.h"

#include <foreshock/pgen.h>

typedef enum {
  FAULT_POOL_EMPTY = 1,
  FAULT_TILE_FULL = 2,
  FAULT_TRANSIT_FULL = 4,
  FAULT_CURRENT_RANGE = 8,
  FAULT_NOT_FINITE = 16,
  FAULT_GENERATOR_GAS = 32,
  FAULT_GENERATOR_DENSITY = 64,
  FAULT_GENERATOR_BOUND = 128,
  FAULT_GENERATOR_CHARGE = 256,
  FAULT_GENERATOR_INFLOW = 512,
  FAULT_GENERATOR_FIELD = 1024,
} Fault;

// A sum in fixed point: limb k counts units of 2^(-8 - 20 k). It holds 2^43 terms of mean size
// 2^12.
typedef struct {
  int64_t limb[3];
} ExactSum;

// Beyond this a term counts as not finite.
#define EXACT_TERM_LIMIT 0x1p50

INLINE void exact_add(ExactSum *sum, double term) {
  const double coarse = rint(term * 0x1p8);
  const int64_t fine = (int64_t)rint((term * 0x1p8 - coarse) * 0x1p40);
  sum->limb[0] += (int64_t)coarse;
  sum->limb[1] += fine >> 20;
  sum->limb[2] += fine & ((1 << 20) - 1);
}

INLINE double exact_value(const ExactSum *sum) {
  return (double)sum->limb[0] * 0x1p-8 + (double)sum->limb[1] * 0x1p-28 +
         (double)sum->limb[2] * 0x1p-48;
}

// Particles through a boundary since step 0, and their sum of gamma - 1.
typedef struct {
  int64_t count;
  ExactSum kinetic;
} Flow;

// All of int64_t, so that ranks can add it up as an array.
typedef struct {
  Flow entered[MAX_SPECIES], left[MAX_SPECIES];
  int64_t escaped[MAX_SPECIES]; // those of `left` that went through the injector
  Flow energetic[MAX_SPECIES];  // those of `escaped` that were far above the upstream temperature
  ExactSum poynting, absorbed; // (E^2 + B^2) / 2 times cells: in through open sides, lost in layers
  Flow dropped[MAX_SPECIES];   // by the moving window
  ExactSum dropped_fields;     // like `absorbed`, less the upstream field that takes their place
} Flows;

// One per rank, on the device.
typedef struct {
  int faults;
  int64_t particle_steps; // since this process started
  Flows flows;
} Tally;
