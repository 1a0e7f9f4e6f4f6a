// The kernels of advance.h, for one ORDER.
#pragma once

#include "particles/gather.h"
#include "particles/group.h"
#include "particles/leavers.h"

// What a team keeps in shared memory.
typedef struct {
  TileSums sums;
  FieldCache cache;
  Leavers leavers;
} Workspace;

// Advances `length` particles. A member takes GROUPS at a time, which lie in one page.
KERNEL_INLINE void advance_round(Workspace *work, const Advance *advance, const Mover *mover,
                                 const Bounds *bounds, const int *pages, int length) {
  enum { STRIDE = TEAM_SIZE * GROUPS * LANES };
  const Store *store = &advance->store;
  int first = team_member() * LANES;
  if (first >= length) return;
  // A lone group is loaded a turn ahead, to hide the wait for memory.
  Group ahead;
  if (GROUPS == 1) ahead = group_stream(store, pages, first, length, bounds);

  for (; first < length; first += STRIDE) {
    const int groups = GROUPS == 1 ? 1 : min_int((length - first + LANES - 1) / LANES, GROUPS);
    Group group[GROUPS];
    Stencil stencil[GROUPS];
    Reals field[GROUPS][FIELD_COMPONENTS], cells_per_u[GROUPS];
    Ints aim[GROUPS][DIM];
    for (int g = 0; g < groups; g++) {
      group[g] = GROUPS == 1 ? ahead : group_load(store, pages, first, g * LANES, length, bounds);
      if (GROUPS == 1 && first + STRIDE < length)
        ahead = group_stream(store, pages, first + STRIDE, length, bounds);
      stencil_find(&stencil[g], group[g].position);
    }
    for (int g = 0; g < groups; g++) gather_fields(&work->cache, &stencil[g], field[g]);
    groups_push(group, groups, field, mover, advance->courant, cells_per_u);
    // Lanes past the end stand still, and so carry no current.
    const int last = groups - 1;
    cells_per_u[last] = zero_unless(lanes_before(length, first + last * LANES), cells_per_u[last]);

    Page *page = group[0].page;
    for (int g = 0; g < groups; g++) {
      group_move(&group[g], page, (unsigned)first % PAGE_SLOTS + g * LANES, cells_per_u[g], aim[g]);
      leavers_note(&work->leavers, bounds_outside(bounds, aim[g]), first + g * LANES, length);
    }
    Crossings crossings;
    crossings.count = 0;
    for (int g = 0; g < groups; g++) {
      // Here, since this stage is long and loads least.
      if (GROUPS > 1) group_prefetch(store, pages, first + g * LANES, length);
      group_deposit(&work->sums, &crossings, &group[g], lane_reals(mover->charge), cells_per_u[g],
                    aim[g], bounds);
    }
    deposit_crossings(&work->sums, &crossings, mover->charge, bounds);
  }
}

KERNEL_INLINE int last_round_start(int count) { return count ? (count - 1) / ROUND * ROUND : -1; }

// The pages that a species starts on, while the team is busy with something else.
KERNEL_INLINE void list_prefetch(const Store *store, const Shard *shard, int species) {
  const int count = species < store->species_count ? shard_count(store, shard, species) : 0;
  TEAM_EACH_LANES (i, count ? PAGES_AHEAD * PAGE_SLOTS : 0)
    page_prefetch(store, list_pages(store, shard->first_list + species),
                  last_round_start(count) + i, count);
}

KERNEL_INLINE int shard_total(const Store *store, const Shard *shard) {
  int total = 0;
  for (int s = 0; s < store->species_count; s++) total += shard_count(store, shard, s);
  return total;
}

KERNEL_INLINE bool tile_within(const Box *box, const Grid *grid, const int corner[3]) {
  bool within = true;
  EACH (a, DIM)
    within = within && max_int(corner[a], grid->own.lo[a]) >= box->lo[a] &&
             min_int(corner[a] + TILE(a), grid->own.hi[a]) <= box->hi[a];
  return within;
}

SHAPED_KERNEL(advance_shards, Advance) {
  TEAM_SHARED Workspace work;
  const Store *store = &args->store;
  const Shard shard = store_shard(store, team.index);
  if (tile_within(&args->inner, &args->grid, shard.corner) != (args->group == TILES_INNER)) return;
  const int total = shard_total(store, &shard);
  if (store_broken(store) || total == 0) return;
  if (team_leader()) atomic_add_long(&store->tally->particle_steps, total);

  const Bounds bounds = tile_bounds(args, &shard);
  list_prefetch(store, &shard, 0);
  sums_clear(&work.sums);
  if (team_leader()) work.leavers.count = 0;
  cache_fill(&work.cache, &args->grid, args->field_values, shard.corner);

  for (int s = 0; s < store->species_count; s++) {
    const Mover mover = args->species[s];
    const int old_count = mover.pusher != PUSHER_NONE ? shard_count(store, &shard, s) : 0;
    int count = old_count;
    for (int start = last_round_start(count); start >= 0; start -= ROUND) {
      const int *pages = list_pages(store, shard.first_list + s) + start / PAGE_SLOTS;
      advance_round(&work, args, &mover, &bounds, pages, min_int(old_count - start, ROUND));
      if (start == 0) list_prefetch(store, &shard, s + 1);
      count = leavers_remove(&work.leavers, args, &shard, &bounds, s, start, count, false);
    }
    list_shorten(store, shard.first_list + s, old_count, count);
  }

  sums_flush(&work.sums, 0, &args->grid, shard.corner, args->sums);
}

SHAPED_KERNEL(evict_from_shards, Advance) {
  TEAM_SHARED Leavers leavers;
  const Store *store = &args->store;
  const Shard shard = store_shard(store, team.index);
  if (store_broken(store) || tile_within(&args->keep, &args->grid, shard.corner)) return;

  const Bounds bounds = tile_bounds(args, &shard);
  if (team_leader()) leavers.count = 0;
  team_sync();
  for (int s = 0; s < store->species_count; s++) {
    const int old_count = shard_count(store, &shard, s);
    int count = old_count;
    for (int start = last_round_start(count); start >= 0; start -= ROUND) {
      const int length = min_int(old_count - start, ROUND);
      TEAM_EACH_LANES (i, length) {
        const Group group = group_stream(store, list_pages(store, shard.first_list + s), start + i,
                                         start + length, &bounds);
        leavers_note(&leavers, bounds_outside(&bounds, group.position), i, length);
      }
      count = leavers_remove(&leavers, args, &shard, &bounds, s, start, count, args->drops);
    }
    list_shorten(store, shard.first_list + s, old_count, count);
  }
}

// The charge takes the place of Jz, whose patches lie across x and y.
SHAPED_KERNEL(deposit_shard_charge, Advance) {
  TEAM_SHARED TileSums sums;
  const Store *store = &args->store;
  const Shard shard = store_shard(store, team.index);
  if (shard_total(store, &shard) == 0) return;

  const Bounds bounds = tile_bounds(args, &shard);
  sums_clear(&sums);
  team_sync();
  for (int s = 0; s < store->species_count; s++) {
    const int count = shard_count(store, &shard, s);
    TEAM_EACH_LANES (i, count) {
      const Group group =
          group_stream(store, list_pages(store, shard.first_list + s), i, count, &bounds);
      const Reals charge = zero_unless(lanes_before(count, i), lane_reals(args->species[s].charge));
      deposit_at(&sums, 2, charge, group.position, &bounds);
    }
  }
  team_sync();
  sums_flush(&sums, 2, &args->grid, shard.corner, args->sums);
}
