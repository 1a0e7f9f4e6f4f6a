// The one pass over the particles in a step: gather, push, move and deposit. Particles that leave
// their tile, or meet a wall, go into transit.
#pragma once

#include "fields/fields.h"
#include "particles/store.h"

typedef enum { WALL_NONE, WALL_REFLECTS, WALL_ABSORBS, WALL_INJECTOR } WallKind;

typedef struct {
  Pusher pusher;
  real half_kick; // (q / m) dt / (2 r0)
  real dither;    // up to half the spacing of floats at 1, and another at every step
  real charge;    // in quanta; 0 where nothing is deposited
} Mover;

typedef enum { TILES_OUTER, TILES_INNER } TileGroup;

typedef struct {
  Grid grid;
  Store store;
  const real *field_values;
  int *sums;
  Mover species[MAX_SPECIES];
  real courant;

  Box walls; // along x, the injector's edge may stand for the far wall
  WallKind wall_kind[3][2];
  Box keep;   // particles outside it belong to other ranks
  bool drops; // or, if this is set, are left behind by the window

  Box inner; // tiles wholly within it affect no other rank in this step
  TileGroup group;
} Advance;

// For the step that starts at `step`.
C_LINKAGE Advance advance_prepare(const Deck *deck, const Domain *domain, const Store *store,
                                  const Fields *fields, int64_t step);

// Takes momenta from step n - 1/2 to n + 1/2 and positions from n to n + 1, and adds the current
// to the fields' sums.
C_LINKAGE void particles_advance(Advance *advance, TileGroup group);

// Sends into transit the particles outside a box.
C_LINKAGE void particles_evict(Advance *advance, Box keep);

// Removes the particles of the box's first planes along x.
C_LINKAGE void particles_drop(Advance *advance, int planes);

// Adds each node's charge, in quanta, to the first component of the fields' sums.
C_LINKAGE void particles_deposit_charge(const Advance *advance);

DECLARE_SHAPED_KERNEL(advance_shards, Advance)
DECLARE_SHAPED_KERNEL(evict_from_shards, Advance)
DECLARE_SHAPED_KERNEL(deposit_shard_charge, Advance)
