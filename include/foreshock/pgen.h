// All that a problem generator sees of Foreshock. docs/generators.md is its manual.
//
// A generator is one C file that defines `static const Problem problem = {...};` and any of these
// hooks, each marked PGEN_FUNCTION. What it leaves out is as the deck has it.
//
// The plasma and field that fill the box at t = 0, and that the injector brings in:
//   double density_at(const Setup *setup, int species, const double x[3], double t);
//   double density_bound(const Setup *setup);
//   Population upstream_plasma_at(const Setup *setup, int species, const double x[3], double t);
//   Field upstream_field_at(const Setup *setup, const double x[3], double t);
// A start that differs from those:
//   Population plasma(const Setup *setup, int species, const double x[3], double pick);
//   Field initial_field(const Setup *setup, const double x[3]);
//
// Hooks run on the device, so they may use only their arguments and <math.h>. Places and times are
// in the deck's units and the wall's frame, and places are zero along absent axes. Species count
// from 0. A density is a multiple of the deck's for that species, up to density_bound, which is 1
// by default. `pick` runs evenly over [0, 1) among the particles of a cell, so that a species can
// be a mixture. Species are created at shared points, so E and B must start with no divergence.
#pragma once

#include <math.h>
#include <stdbool.h>

// A PGEN_FUNCTION that nothing calls is refused as a misspelt hook. A PGEN_HELPER may go unused.
#if defined(__CUDACC__) || defined(__HIP__)
#define PGEN_FUNCTION static inline __host__ __device__
#define PGEN_HELPER PGEN_FUNCTION
#else
#define PGEN_FUNCTION static
#define PGEN_HELPER static inline __attribute__((unused))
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

// Of the deck's flow towards -x, in c.
PGEN_HELPER double upstream_speed(const Setup *setup) {
  return setup->drift_ux / sqrt(1 + setup->drift_ux * setup->drift_ux);
}

// The deck's magnetic field, with the E = -v x B that lets the deck's drift cross it freely.
PGEN_HELPER Field upstream_field(const Setup *setup) {
  const double beta = upstream_speed(setup);
  const double *B = setup->B;
  const Field field = {{0, -beta * B[2], beta * B[1]}, {B[0], B[1], B[2]}};
  return field;
}

// The deck's drifting plasma.
PGEN_HELPER Population upstream_plasma(const Setup *setup, int species) {
  const Population population = {setup->temperature[species], {-setup->drift_ux, 0, 0}};
  return population;
}
