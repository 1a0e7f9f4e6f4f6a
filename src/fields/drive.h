// Brings in an upstream field that varies. The wave is that field less the deck's uniform one.
//
//   plasma | vacuum gap | matching layer
//     the whole field   | the field less the wave
//
// So the layer, which relaxes to the deck's field, relaxes the whole to the generator's. Curls that
// reach across its start are corrected by the wave (total and scattered fields, as for a plane
// source), and the gap gets the current that the upstream plasma would carry there.
#pragma once

#include "fields/fields.h"

enum { SIDE_WHOLE, SIDE_LAYER };

// The wave over the planes from the edge into the layer. It is sampled anew for each step.
typedef struct Drive {
  Layout layout;
  Box cells; // all that are stored
  int edge, layer_start;
  real *values; // at the step's start and end; for each side, with zeros on the other
} Drive;

INLINE real *drive_wave(const Drive *drive, int at_end, int side) {
  return drive->values + (2 * at_end + side) * FIELD_COMPONENTS * drive->layout.size;
}

INLINE int drive_side(int layer_start, int component, const int cell[3]) {
  return cell[0] + staggered(component, 0) > layer_start ? SIDE_LAYER : SIDE_WHOLE;
}

// Takes no memory unless the deck's upstream field varies.
C_LINKAGE void drive_create(Drive *drive, Memory *memory, const Deck *deck, const Grid *grid);

// For a step that starts with the injector at `front` and ends with it at `next`. Returns whether
// this rank has a part in it, for which the generator must then sample the wave.
C_LINKAGE bool drive_place(Drive *drive, const Grid *grid, Front front, Front next);

C_LINKAGE int64_t drive_teams(const Box *cells);

// fields_follow_front, with the wave added to the cells that the layer leaves.
C_LINKAGE void drive_follow_front(const Drive *drive, Fields *fields, Front next);

// Each goes with that stage of the field solver, on the same cells: drive_b after the first half
// step and before the second, and drive_e both before and after.
C_LINKAGE void drive_b(const Drive *drive, const Fields *fields, Box cells, bool at_end);
C_LINKAGE void drive_e(const Drive *drive, const Fields *fields, Box cells, bool after);

typedef struct {
  Grid grid;
  Fields fields;
  Fields wave[2]; // two of drive_wave, laid out for the stencils
  Box cells;
  int edge, layer_start;
  bool after; // the stage that it goes with
} DriveStage;

DECLARE_KERNEL(uncover_wave, DriveStage, int64_t)    // with the whole side, at the start
DECLARE_KERNEL(correct_faraday, DriveStage, int64_t) // with both sides, at one time
DECLARE_KERNEL(correct_ampere, DriveStage, int64_t)  // with the whole side, at both times
