// A problem generator as the solver holds it: its file, compiled into generator.kernels.c.
#pragma once

#include "fields/fields.h"
#include "particles/store.h"

typedef struct {
  Grid grid;
  Fields fields;
  Setup setup;
  double dx;
  Box box;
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

// The kernels of generator.kernels.c and their arguments. Every form of a generator follows this.
#define GENERATOR_KERNELS(KERNEL)                                                                  \
  KERNEL(start_fields, FieldStart)                                                                 \
  KERNEL(load_plasma, PlasmaLoad)

#define KERNEL_MEMBER(name, Args) void (*name)(const Args *args, int64_t teams);

// generator/entry.c fills it.
typedef struct {
  const Problem *problem;
  const char *source; // the text of its file
  GENERATOR_KERNELS(KERNEL_MEMBER)
} Generator;

// In a module's file, what it was built for follows these words. They must never change.
#define MODULE_MARK "A generator module for "

// In the order of built_in_problems.
extern const Generator *const built_in_generators[];

// Sets E and B in the whole of their arrays.
C_LINKAGE void generator_start_fields(const Deck *deck, const Fields *fields);

// Creates and settles the plasma of this rank's cells from `x_start` up to `x_end`. Nothing else
// may be in transit.
C_LINKAGE void generator_load_plasma(const Deck *deck, Store *store, int x_start, int x_end,
                                     bool entering);
