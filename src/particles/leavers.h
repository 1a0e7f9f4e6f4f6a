// Takes the particles that have left a tile out of its list, and closes the holes from the tail.
// A list is worked through in rounds, from the tail, so that there is room even if all leave.
#pragma once

#include "base/tally_kernel.h"
#include "particles/bounds.h"

// Whole pages: a little more than a tile holds of each species at 8 to a cell, or twice that in 2D.
enum {
  ROUND_PAGES =
      DIM == 1 ? 40
               : (TILE(0) * TILE(1) * TILE(2) * (DIM == 2 ? 10 : 5) + PAGE_SLOTS - 1) / PAGE_SLOTS,
  ROUND = ROUND_PAGES * PAGE_SLOTS,
};

typedef struct {
  int count, tail_taken;
  uint16_t hole[ROUND]; // counted from the start of the round
} Leavers;

KERNEL_INLINE int lowest_lane(unsigned bits) {
  return LANES > 1 ? __builtin_ctz(bits | 1U << LANES) : 0;
}

// Notes the lanes of `outside` among the particles from `first` up to `length` in the round.
KERNEL_INLINE void leavers_note(Leavers *leavers, Ints outside, int first, int length) {
  unsigned lanes = lane_bits(outside);
  if (LANES > 1 && first + LANES > length) lanes &= (1U << (length - first)) - 1;
  if (LANES > 1) { // one leaver or none is too common for a branch
    leavers->hole[leavers->count] = (uint16_t)(first + lowest_lane(lanes));
    leavers->count += lanes != 0;
    lanes &= lanes - 1;
  }
  for (; lanes; lanes &= lanes - 1)
    leavers->hole[team_add(&leavers->count, 1)] = (uint16_t)(first + lowest_lane(lanes));
}

// The position is mirrored just as bounds_stop did it for the deposit.
KERNEL_INLINE void meet_walls(const Advance *advance, Particle *particle) {
  bool absorbed = false;
  EACH (a, DIM)
    EACH (side, 2) {
      const int wall = side ? advance->walls.hi[a] : advance->walls.lo[a];
      const WallKind kind = advance->wall_kind[a][side];
      if (kind == WALL_NONE || (particle->cell[a] >= wall) != side) continue;
      absorbed = absorbed || kind == WALL_ABSORBS;
      if (kind == WALL_ABSORBS) continue;
      particle->cell[a] = 2 * wall - 1 - particle->cell[a];
      particle->fraction[a] = ONE_CELL - 1 - particle->fraction[a];
      particle->u[a] = -particle->u[a];
      if (kind == WALL_INJECTOR) particle->escaped = true;
    }
  if (!absorbed) return;
  Tally *tally = advance->store.tally;
  flow_record(&tally->flows.left[particle->species], particle_kinetic(particle), tally);
  particle->species = NO_SPECIES;
  particle->escaped = false;
}

// Fills a hole with the next particle from `tail` on that stays.
KERNEL_INLINE void fill_hole(Leavers *leavers, const Store *store, const Bounds *bounds,
                             int64_t list, bool tracked, int hole, int tail) {
  Ints position[DIM];
  const Page *from;
  int index;
  do {
    index = tail + team_add(&leavers->tail_taken, 1);
    from = page_holding(store, list, index);
    EACH (a, DIM) position[a] = lane_ints(from->position[a][index % PAGE_SLOTS]);
  } while (lane_any(bounds_outside(bounds, position)));

  Page *to = page_holding(store, list, hole);
  EACH (a, DIM) to->position[a][hole % PAGE_SLOTS] = lane_at(position[a], 0);
  EACH (a, 3) to->u[a][hole % PAGE_SLOTS] = from->u[a][index % PAGE_SLOTS];
  if (tracked) *id_at(store, list, hole) = *id_at(store, list, index);
}

// Ends the round that began at `start`, in a list of `count`. Returns the new count. Leavers go
// into transit, unless the window `drops` them.
KERNEL_INLINE int leavers_remove(Leavers *leavers, const Advance *advance, const Shard *shard,
                                 const Bounds *bounds, int species, int start, int count,
                                 bool drops) {
  const Store *store = &advance->store;
  if (team_leader()) leavers->tail_taken = 0;
  team_sync();
  const int leaving = leavers->count, staying = count - leaving;
  team_sync();
  if (team_leader()) leavers->count = 0;

  int first_place = 0;
  TEAM_EACH (k, leaving) {
    const int hole = start + leavers->hole[k],
              place = drops ? 0 : team_claim(store->transit.count, k, leaving, &first_place);
    Particle particle = shard_particle(store, shard, species, hole);
    if (hole < staying)
      fill_hole(leavers, store, bounds, shard->first_list + species, store_tracks(store, species),
                hole, staying);
    if (drops) {
      flow_record(&store->tally->flows.dropped[species], particle_kinetic(&particle), store->tally);
      continue;
    }
    meet_walls(advance, &particle);
    transit_put(store, place, &particle);
  }
  team_sync();
  return staying;
}

// Shortens a list, and returns to the pool the pages that it no longer needs.
KERNEL_INLINE void list_shorten(const Store *store, int64_t list, int old_count, int count) {
  if (!team_leader() || count == old_count) return;
  store->count[list] = count;
  for (int page = (int)divide_up(count, PAGE_SLOTS); page * PAGE_SLOTS < old_count; page++) {
    store->free_pages[atomic_add(store->free_count, 1)] = list_pages(store, list)[page];
    list_pages(store, list)[page] = NO_PAGE;
  }
}
