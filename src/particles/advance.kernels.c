#include "particles/deposit.h"
#include "particles/leavers.h"

// Beyond a wall the cache repeats the last value inside it, which is the mirror image of every
// component that a particle can feel there.
KERNEL_INLINE void cache_fill(FieldCache *cache, const Advance *advance, const int corner[3]) {
  const Grid *grid = &advance->grid;
  const Box known = grid_within_walls(grid, box_grow(grid->own, DIM, 1, 1));
  TEAM_EACH_3D (i, j, k, CACHE_CELLS(0), CACHE_CELLS(1), CACHE_CELLS(2)) {
    const int place[3] = {i, j, k};
    int64_t offset[DIM][2]; // [axis][whether staggered]
    EACH (a, DIM)
      EACH (half, 2) {
        const int last = half ? known.hi[a] - 1 : grid->own.hi[a];
        const int cell = clamp_int(corner[a] + place[a] - 1, known.lo[a], last);
        offset[a][half] = (cell - grid->field.origin[a]) * layout_stride(&grid->field, a);
      }
    EACH (c, FIELD_COMPONENTS) {
      const real *value = advance->field_values + c * grid->field.size;
      EACH (a, DIM) value += offset[a][staggered(c, a)];
      cache->value[c][i + j * CACHE_STRIDE(1) + k * CACHE_STRIDE(2)] = *value;
    }
  }
}

// Lanes past the end of the list are put in the tile's corner, with no charge.
KERNEL_INLINE Reals load_positions(const Page *page, int slot, int remaining, real charge,
                                   Ints position[DIM]) {
  EACH (a, DIM) position[a] = lane_load_ints(&page->position[a][slot]);
  if (LANES == 1 || remaining >= LANES) return lane_reals(charge);
  const Ints real_lane = lane_numbers() < remaining;
  EACH (a, DIM) position[a] = lane_select(real_lane, position[a], lane_ints(0));
  return charge * lane_to_reals(real_lane & 1);
}

// Returns the lanes that left the bounds. Those beyond a wall are stored as if it were not there.
KERNEL_INLINE Ints advance_lanes(const Advance *advance, const Mover *mover,
                                 const FieldCache *cache, const Bounds *bounds, TileSums *sums,
                                 Page *page, int slot, int remaining) {
  Ints from[DIM], aim[DIM], to[DIM], middle[DIM];
  Reals u[3], field[FIELD_COMPONENTS];
  const Reals charge = load_positions(page, slot, remaining, mover->charge, from);
  EACH (c, 3) u[c] = lane_load(&page->u[c][slot]);

  gather_fields(cache, from, field);
  push_boris(u, field, mover->half_kick);

  const Reals cells_per_u = advance->courant * lane_rsqrt(one_plus_square(u));
  EACH (a, DIM) {
    const Ints move = lane_round(u[a] * (cells_per_u * (real)ONE_CELL));
    const Ints safe_move = lane_clamp(move, -ONE_CELL, ONE_CELL); // even if u is not a number
    to[a] = aim[a] = from[a] + safe_move;
    middle[a] = from[a] + (safe_move >> 1);
    lane_store_ints(&page->position[a][slot], aim[a]);
  }
  EACH (c, 3) lane_store(&page->u[c][slot], u[c], LANES);
  if (bounds->has_mirror)
    EACH (a, DIM) {
      to[a] = bounds_mirror(bounds, a, aim[a]);
      middle[a] = bounds_mirror(bounds, a, middle[a]);
    }

  deposit_move(sums, charge, from, aim, to);
  EACH (k, 3 - DIM) deposit_across(sums, DIM + k, charge, u[DIM + k] * cells_per_u, middle);
  return bounds_outside(bounds, aim);
}

KERNEL_INLINE int last_round_start(int count) { return count ? (count - 1) / ROUND * ROUND : -1; }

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

TEAM_KERNEL(advance_shards, Advance) {
  TEAM_SHARED FieldCache cache;
  TEAM_SHARED TileSums sums;
  TEAM_SHARED Leavers leavers;
  const Store *store = &args->store;
  const Shard shard = store_shard(store, team.index);
  if (tile_within(&args->inner, &args->grid, shard.corner) != (args->group == TILES_INNER)) return;
  const int total = shard_total(store, &shard);
  if (store_broken(store) || total == 0) return;
  if (team_leader()) atomic_add_long(&store->tally->particle_steps, total);

  const Bounds bounds = tile_bounds(args, &shard);
  cache_fill(&cache, args, shard.corner);
  sums_clear(&sums);
  if (team_leader()) leavers.count = 0;
  team_sync();

  for (int s = 0; s < store->species_count; s++) {
    const Mover mover = args->species[s];
    const int old_count = mover.moves ? shard_count(store, &shard, s) : 0;
    int count = old_count;
    for (int start = last_round_start(count); start >= 0; start -= ROUND) {
      const int *pages = list_pages(store, shard.first_list + s) + start / PAGE_SLOTS;
      const int length = min_int(old_count - start, ROUND);
      TEAM_EACH_LANES (i, length) {
        const int page = (unsigned)i / PAGE_SLOTS, slot = (unsigned)i % PAGE_SLOTS;
        if (LANES > 1 && (page + 1) * PAGE_SLOTS < length)
          lane_prefetch((char *)page_at(store, pages[page + 1]) +
                            slot * (sizeof(Page) / PAGE_SLOTS),
                        LANES * (sizeof(Page) / PAGE_SLOTS));
        const Ints outside = advance_lanes(args, &mover, &cache, &bounds, &sums,
                                           page_at(store, pages[page]), slot, length - i);
        leavers_note(&leavers, outside, i, length);
      }
      count = leavers_remove(&leavers, args, &shard, &bounds, s, start, count);
    }
    list_shorten(store, shard.first_list + s, old_count, count);
  }

  EACH (c, 3)
    sums_flush(&sums, c, &args->grid, shard.corner, args->sums + c * args->grid.current.size);
}

TEAM_KERNEL(evict_from_shards, Advance) {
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
        Ints position[DIM];
        load_positions(page_holding(store, shard.first_list + s, start + i), i % PAGE_SLOTS,
                       length - i, 0, position);
        leavers_note(&leavers, bounds_outside(&bounds, position), i, length);
      }
      count = leavers_remove(&leavers, args, &shard, &bounds, s, start, count);
    }
    list_shorten(store, shard.first_list + s, old_count, count);
  }
}

// The patches of Jz lie across x and y, as those of a charge do: one in 1D and 2D, two in 3D.
TEAM_KERNEL(deposit_shard_charge, Advance) {
  TEAM_SHARED TileSums sums;
  const Store *store = &args->store;
  const Shard shard = store_shard(store, team.index);
  if (shard_total(store, &shard) == 0) return;

  sums_clear(&sums);
  team_sync();
  for (int s = 0; s < store->species_count; s++) {
    const int count = shard_count(store, &shard, s);
    TEAM_EACH_LANES (i, count) {
      Ints position[DIM], corner[CORNERS];
      const Reals charge =
          load_positions(page_holding(store, shard.first_list + s, i), i % PAGE_SLOTS, count - i,
                         args->species[s].charge, position);
      const Ints index = corner_charges(charge, position, corner);
      EACH (k, CORNERS / patch_size(2))
        sums_add(&sums, 2, index + k * SUMS_STRIDE(2), corner + k * patch_size(2));
    }
  }
  team_sync();
  sums_flush(&sums, 2, &args->grid, shard.corner, args->sums);
}
