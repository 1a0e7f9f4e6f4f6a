// E and B on the Yee grid, and the current that drives them.
#pragma once

#include "backend/device.h"
#include "base/memory.h"
#include "base/tally.h"
#include "grid/domain.h"
#include "grid/front.h"

// Every wall holds its tangential E: a conductor at zero, the back of a matching layer at the
// upstream value. Within a layer, all six components relax towards their upstream values.
typedef struct {
  bool conductor[3][2];
  int layer_start[3][2]; // the node where the damping begins
  real strength[3][2];   // half the damping over a step, per square of depth in half cells
  int end;               // from this cell on along x nothing changes
  Box clear;             // cells that neither a wall nor a layer touches
  real upstream[FIELD_COMPONENTS];
} FieldWalls;

// All the (1/4, 1/2, 1/4) passes along one axis, as a single symmetric stencil.
typedef struct {
  int passes;
  real weight[MAX_FILTER_PASSES + 1];
} Filter;

typedef struct {
  Grid grid;
  real *values; // E and B, in grid.field

  // These have three components in grid.current. `sums` holds the charge, in quanta, that crossed
  // each face during the step; `smooth` holds it filtered along x, and then along all axes but the
  // last. Where there is no difference, the two are one array.
  int *sums;
  real *smooth[2];

  FieldWalls walls;
  Filter filter;
  real stencil[3][3];     // as in the deck
  real courant;           // dt / dx, times the correction of the speed of light
  real field_per_quantum; // the change of E across a face that one quantum crosses
  double quanta_per_q0;
  Tally *tally;
} Fields;

// A sum this large might wrap in a later step.
enum { CURRENT_SUM_LIMIT = 1 << 30 };

// The integer that stands for the charge q0 in the deposit.
C_LINKAGE double charge_quanta(const Deck *deck);

C_LINKAGE void fields_create(Fields *fields, Memory *memory, const Deck *deck, const Grid *grid,
                             Tally *tally);

// Puts the matching layer on the right where `front` has it.
C_LINKAGE void fields_place_layer(Fields *fields, Front front);

// Moves the layer on, and rebuilds Ex and Bx in the cells it leaves so that they have no
// divergence. Needs fresh ghosts.
C_LINKAGE void fields_follow_front(Fields *fields, Front front);

// Takes E and B from step n to n + 1, with the filtered sums. Needs fresh ghosts, and leaves
// as many good ones as particles reach. `drive` may be NULL; see fields/drive.h.
struct Drive;
C_LINKAGE void fields_advance(Fields *fields, const struct Drive *drive);

// Filters the sums along all axes but the last; see fields/yee.h.
C_LINKAGE void fields_filter(Fields *fields);
C_LINKAGE void fields_clear_sums(Fields *fields);

// Lays the arrays out for `grid`, keeping the values of cells that are still in them.
C_LINKAGE void fields_move_to(Fields *fields, const Grid *grid);

// The same for a box that has moved on along x to become `grid`, in which the injector is at
// `front`.
C_LINKAGE void fields_move_box(Fields *fields, const Grid *grid, Front front);

// The cells of an array that hold E and B.
C_LINKAGE Box fields_storage(const Fields *fields);

// The cells that change when `below` and `above` ghosts are updated too.
INLINE Box fields_update_box(const Fields *fields, int below, int above) {
  const Grid *grid = &fields->grid;
  Box box = grid_within_walls(grid, box_grow(grid->own, grid->dim, below, above));
  if (!grid->periodic[0]) box.hi[0] = min_int(box.hi[0], fields->walls.end);
  return box;
}

INLINE Box fields_driven_box(const Fields *fields) {
  const int ghosts = grid_driven_ghosts(&fields->grid);
  return fields_update_box(fields, ghosts, ghosts + 1);
}

// The kernels that filter across x take runs of this many cells along the axis that they filter.
// They are launched on a box with one cell for each run.
enum { FILTER_RUN = 4 };

DECLARE_KERNEL(filter_along_x, Fields, Box)
DECLARE_KERNEL(filter_along_y, Fields, Box)
DECLARE_KERNEL(advance_b_half, Fields, Box)
DECLARE_KERNEL(advance_b_half_wide, Fields, Box)
DECLARE_KERNEL(mirror_e, Fields, Box)
DECLARE_KERNEL(advance_e, Fields, Box)
DECLARE_KERNEL(rebuild_normal_fields, Fields, Box)

typedef struct {
  Grid grid; // as it was
  Fields fields;
  int component;
  const real *old_values;
} FieldShift;
DECLARE_KERNEL(shift_field, FieldShift, Box)
