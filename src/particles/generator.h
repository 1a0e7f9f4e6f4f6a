// A problem generator as the solver holds it: its file, compiled into generator.kernels.c.
#pragma once

#include "fields/fields.h"
#include "particles/store.h"

typedef struct {
  Grid grid;
  Fields fields;
  Setup setup;
  double dx;
} FieldStart;

// Fills the transit buffer with the plasma of some cells of a box.
typedef struct {
  Grid grid;
  Store store;
  Setup setup;
  double dx;
  int64_t seed;
  double per_cell; // of each species, on average
  int most_per_cell;
  Box box;
  int64_t first_cell, cell_count;
  bool entering; // whether to count it as inflow
} PlasmaLoad;

// Its kernels.
typedef struct {
  void (*start_fields)(const FieldStart *args, Box cells);
  void (*load_plasma)(const PlasmaLoad *args, int64_t teams);
} Generator;

// In the order of built_in_problems.
extern const Generator *const built_in_generators[];

// Sets E and B in the whole of their arrays.
C_LINKAGE void generator_start_fields(const Deck *deck, const Fields *fields);

// Creates and settles the plasma of this rank's cells from `x_start` up to `x_end`. Nothing else
// may be in transit.
C_LINKAGE void generator_load_plasma(const Deck *deck, Store *store, int x_start, int x_end,
                                     bool entering);
