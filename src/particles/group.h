// The stages of a step for particles that are held in lanes: load, push, move and deposit.
#pragma once

#include "particles/deposit.h"
#include "particles/push.h"

#include <assert.h>

static_assert(PAGE_SLOTS % (GROUPS * LANES) == 0, "the groups of a turn must lie in one page");

// LANES particles of a list.
typedef struct {
  Page *page;
  Ints position[DIM];
  Reals u[3];
} Group;

// From `later` slots after particle `index` of `length`, in its page. Lanes past the end rest in a
// corner of the bounds.
KERNEL_INLINE Group group_load(const Store *store, const int *pages, int index, int later,
                               int length, const Bounds *bounds) {
  const int page = (unsigned)index / PAGE_SLOTS, slot = (unsigned)index % PAGE_SLOTS + later;
  Group group;
  group.page = page_at(store, pages[page]);
  EACH (a, DIM) group.position[a] = lane_load_ints(&group.page->position[a][slot]);
  EACH (c, 3) group.u[c] = lane_load(&group.page->u[c][slot]);
  if (LANES > 1 && index + later + LANES > length) {
    const Ints present = lanes_before(length, index + later);
    EACH (a, DIM)
      group.position[a] = lane_select(present, group.position[a], lane_ints(bounds->lo[a]));
  }
  return group;
}

KERNEL_INLINE void group_prefetch(const Store *store, const int *pages, int index, int length) {
  page_prefetch(store, pages, index + PAGES_AHEAD * PAGE_SLOTS, length);
}

// Loads a group, and asks for one that comes later.
KERNEL_INLINE Group group_stream(const Store *store, const int *pages, int index, int length,
                                 const Bounds *bounds) {
  const Group group = group_load(store, pages, index, 0, length, bounds);
  group_prefetch(store, pages, index, length);
  return group;
}

KERNEL_INLINE Reals zero_unless(Ints present, Reals value) {
  return value * lane_to_reals(present & 1);
}

// Pushes some groups, and gives the cells that they will move for each unit of u. Each stage ends
// on its slowest operation, so that little waits for it.
KERNEL_INLINE void groups_push(Group group[GROUPS], int groups,
                               Reals field[GROUPS][FIELD_COMPONENTS], const Mover *mover,
                               real courant, Reals cells_per_u[GROUPS]) {
  const bool vay = mover->pusher == PUSHER_VAY;
  Kick kick[GROUPS];
  for (int g = 0; g < groups; g++)
    kick[g] = vay ? kick_vay(group[g].u, field[g], mover->half_kick)
                  : kick_boris(group[g].u, field[g], mover->half_kick);
  for (int g = 0; g < groups; g++) {
    add_turn(&kick[g], vay ? 1 : 2, field[g]);
    momentum_add(group[g].u, kick[g].change, mover->dither);
  }
  for (int g = 0; g < groups; g++)
    cells_per_u[g] = courant * lane_rsqrt(one_plus_square(group[g].u));
}

// Stores the group one step on. Particles that pass a wall are stored as if it were not there.
KERNEL_INLINE void group_move(const Group *group, Page *page, int slot, Reals cells_per_u,
                              Ints aim[DIM]) {
  EACH (a, DIM) {
    const Ints move = lane_round(group->u[a] * (cells_per_u * (real)ONE_CELL));
    aim[a] = group->position[a] + lane_clamp(move, -ONE_CELL, ONE_CELL); // even for a NaN
  }
  EACH (a, DIM) lane_store_ints(&page->position[a][slot], aim[a]);
  EACH (c, 3) lane_store(&page->u[c][slot], group->u[c], LANES);
}

KERNEL_INLINE void group_deposit(TileSums *sums, Crossings *crossings, const Group *group,
                                 Reals charge, Reals cells_per_u, const Ints aim[DIM],
                                 const Bounds *bounds) {
  Ints to[DIM], middle[DIM];
  EACH (a, DIM) to[a] = aim[a];
  if (bounds->has_wall)
    EACH (a, DIM) to[a] = bounds_stop(bounds, a, aim[a]);
  deposit_move(sums, crossings, charge, group->position, to, bounds);

  // Along an absent axis the current is q v. Dithered, since rounding would silence slow particles.
  EACH (a, DIM) middle[a] = halfway(group->position[a], to[a]);
  const Reals dither = lane_to_reals((middle[0] & 255) * 2 - 255) * (real)(1.0 / 512);
  EACH (k, 3 - DIM) {
    const Reals cells = group->u[DIM + k] * cells_per_u;
    deposit_at(sums, DIM + k, lane_fma(charge, cells, dither), middle, bounds);
  }
}
