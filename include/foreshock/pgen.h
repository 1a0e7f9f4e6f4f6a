// All that a problem generator sees of Foreshock.
//
// A generator is one C file that defines
//
//   static const Problem problem = {...};
//   PGEN_FUNCTION Field initial_field(const Setup *setup, const double x[3]);
//   PGEN_FUNCTION Population plasma(const Setup *setup, int species, const double x[3],
//                                   double pick);
//
// The functions run on the device, so they may use only their arguments and <math.h>. Places are in
// the deck's units, and zero along absent axes. Species count from 0. `pick` runs evenly over
// [0, 1) among the particles of a cell, so that a species can be a mixture of populations.
// All species are created at the same points, ppc0 to a cell in total, so the plasma starts with
// no charge: the initial E and B must have no divergence.
#pragma once

#include <math.h>
#include <stdbool.h>

#if defined(__CUDACC__) || defined(__HIP__)
#define PGEN_FUNCTION static inline __host__ __device__
#else
#define PGEN_FUNCTION static inline
#endif

enum { MAX_SPECIES = 8, MAX_PROBLEM_KEYS = 16 };

// A number of the generator's own in [setup].
typedef struct {
  const char *name;
  double fallback, min, max;
  const char *meaning;
} ProblemKey;

typedef struct {
  const char *name; // simulation.pgen
  bool injector;    // plasma flows in along -x through a right edge that may recede
  ProblemKey keys[MAX_PROBLEM_KEYS];
} Problem;

// The deck, as far as it concerns a generator.
typedef struct {
  int dim;
  double low[3], high[3]; // corners of the box
  double larmor0, skindepth0;
  double mass[MAX_SPECIES], charge[MAX_SPECIES]; // in m0 and q0
  double temperature[MAX_SPECIES];               // kT / (m0 c^2)
  double drift_ux;                               // four-velocity towards -x
  double B[3];                                   // from Bmag, Btheta and Bphi, in B0
  double key[MAX_PROBLEM_KEYS];                  // the values of Problem.keys, in their order
} Setup;

typedef struct {
  double E[3], B[3]; // in B0
} Field;

// A Maxwell-Juttner distribution.
typedef struct {
  double temperature; // kT / (m0 c^2) in its rest frame
  double drift[3];    // four-velocity
} Population;

// The deck's magnetic field, with the E = -v x B that lets the deck's drift cross it freely.
// Matching layers relax to it.
PGEN_FUNCTION Field upstream_field(const Setup *setup) {
  const double beta = setup->drift_ux / sqrt(1 + setup->drift_ux * setup->drift_ux);
  const double *B = setup->B;
  const Field field = {{0, -beta * B[2], beta * B[1]}, {B[0], B[1], B[2]}};
  return field;
}

// The deck's drifting plasma. The injector supplies it.
PGEN_FUNCTION Population upstream_plasma(const Setup *setup, int species) {
  const Population population = {setup->temperature[species], {-setup->drift_ux, 0, 0}};
  return population;
}
