// One step of an output series, as an openPMD 1.1 file. Values stay in the deck's units, and
// attributes say how to convert them to SI. Every call is collective.
#pragma once

#include "base/hdf5_file.h"
#include "deck/deck.h"

typedef enum {
  UNIT_ONE,
  UNIT_LENGTH,
  UNIT_E,
  UNIT_B,
  UNIT_CURRENT_DENSITY,
  UNIT_DIV_E,
  UNIT_NUMBER_DENSITY,
  UNIT_MASS_DENSITY,
  UNIT_CHARGE_DENSITY,
  UNIT_ENERGY_DENSITY,
  UNIT_VELOCITY,
  UNIT_ENERGY,
} Unit;

// One component of a field or a histogram. Components of a record share all but their `position`.
typedef struct {
  const char *record;
  const char *component; // NULL for a scalar record
  ValueType type;
  Unit unit;
  int rank;
  int64_t shape[3];
  const char *axis[3]; // slowest first
  double offset[3], spacing[3];
  double position[3]; // of a value within its cell, from 0 to 1
  double time_offset;
} Mesh;

typedef struct {
  const Deck *deck;
  Hdf5File file;
  Node iteration;
  const char *series;
} Dump;

// Columns that a dump does not have are left zeroed.
typedef struct {
  Dataset position[3]; // VALUE_F64, along the deck's axes
  Dataset offset;      // VALUE_F32, all 0: one for every axis
  Dataset weight;      // VALUE_F32, all the species' weight
  Dataset momentum[3]; // four-velocity, half a step earlier
  Dataset id;          // VALUE_U64; this and the fields for a tracked species
  Dataset field[2][3]; // E and B
} SpeciesDump;

// `folder`/`series`/`series`.<step>.h5. Not collective.
StepFiles dump_files(const char *folder, const char *series);

// `dump` must not move until it is closed.
void dump_open(Dump *dump, const Deck *deck, const char *folder, const char *series, int64_t step);
void dump_close(Dump *dump);

// The caller writes and closes the dataset.
Dataset dump_mesh(Dump *dump, const Mesh *mesh);

// `species` counts from 0. `weight` is what one written particle adds to N in its cell.
SpeciesDump dump_species(Dump *dump, int species, int64_t count, ValueType real_type,
                         double weight);
void dump_species_close(SpeciesDump *species);
