// A problem generator as the solver holds it: its file, compiled into generator.kernels.c.
#pragma once

#include "fields/drive.h"
#include "particles/injector.h"

// What every kernel of a generator needs of the deck.
typedef struct {
  Setup setup;
  double dx, dt;
  int64_t seed;
  double density_bound;
  double charge[MAX_SPECIES]; // that a particle stands for
} Recipe;

typedef struct {
  Grid grid;
  Fields fields;
  Recipe recipe;
  Box box;
} FieldStart;

typedef struct {
  Grid grid;
  Drive drive;
  Recipe recipe;
  int64_t step;
  Tally *tally;
} WaveSample;

// Fills the transit buffer with the plasma of some cells of a box.
typedef struct {
  Grid grid;
  Store store;
  Recipe recipe;
  double per_cell; // points, on average
  int most_per_cell;
  Box box;
  int64_t first_cell, cell_count;
  int64_t step; // after the first, the plasma counts as inflow
} PlasmaLoad;

typedef struct {
  Grid grid;
  Store store;
  Recipe recipe;
  Box edge; // this rank's last plane of plasma
  int64_t step;
  Supply supply;
  double per_cell; // particles of a species, at the deck's density
  double depth;    // in cells, that the deck's plasma drifts in a step
  int ion;
} Injection;

// The kernels of generator.kernels.c and their arguments. Every form of a generator follows this.
#define GENERATOR_KERNELS(KERNEL)                                                                  \
  KERNEL(start_fields, FieldStart)                                                                 \
  KERNEL(sample_wave, WaveSample)                                                                  \
  KERNEL(load_plasma, PlasmaLoad)                                                                  \
  KERNEL(inject_plasma, Injection)

#define KERNEL_MEMBER(name, Args) void (*name)(const Args *args, int64_t teams);

// generator/entry.c fills it.
typedef struct {
  const Problem *problem;
  const char *source;      // the text of its file
  const char *hooks_found; // as the macros of generator/before.h
  bool inflow_varies, field_varies;
  double (*density_bound)(const Setup *setup);
  double (*density_at)(const Setup *setup, int species, const double x[3], double t);
  Population (*upstream_plasma_at)(const Setup *setup, int species, const double x[3], double t);
  GENERATOR_KERNELS(KERNEL_MEMBER)
} Generator;

// In a module's file, what it was built for follows these words. They must never change.
#define MODULE_MARK "A generator module for "

// In the order of built_in_problems.
extern const Generator *const built_in_generators[];

C_LINKAGE Recipe generator_recipe(const Deck *deck);

// Sets E and B in the whole of their arrays.
C_LINKAGE void generator_start_fields(const Deck *deck, const Fields *fields);

// For the step after `step`.
C_LINKAGE void generator_sample_wave(const Deck *deck, const Drive *drive, const Fields *fields,
                                     int64_t step);

// Creates and settles the plasma of this rank's cells from `x_start` up to `x_end`. It is that
// of `step`. Nothing else may be in transit.
C_LINKAGE void generator_load_plasma(const Deck *deck, Store *store, int x_start, int x_end,
                                     int64_t step);
