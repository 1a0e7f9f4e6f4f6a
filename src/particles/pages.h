// How kernels reach the particles of particles/store.h.
#pragma once

#include "backend/kernel.h"
#include "particles/store.h"

enum { TILE_PLANES = TILE_CELLS(DIM, 1, 0) }; // along x, for shapes of any order

typedef struct {
  int position[DIM][PAGE_SLOTS]; // from the corner of the tile, ONE_CELL to a cell
  real u[3][PAGE_SLOTS];
} Page;

KERNEL_INLINE Shard store_shard(const Store *store, int64_t team_index) {
  return shard_of_team(store, team_index, DIM);
}

KERNEL_INLINE int *list_pages(const Store *store, int64_t list) {
  return store->page_table + list * store->table_width;
}

KERNEL_INLINE Page *page_at(const Store *store, int page) { return (Page *)store->pages + page; }

KERNEL_INLINE Page *page_holding(const Store *store, int64_t list, int index) {
  return page_at(store, list_pages(store, list)[(unsigned)index / PAGE_SLOTS]);
}

KERNEL_INLINE uint64_t *id_at(const Store *store, int64_t list, int index) {
  const int64_t page = list_pages(store, list)[(unsigned)index / PAGE_SLOTS];
  return store->ids + page * PAGE_SLOTS + (unsigned)index % PAGE_SLOTS;
}

// Asks for as much of a page as LANES particles from `index` on would fill if they lay side by
// side.
KERNEL_INLINE void page_prefetch(const Store *store, const int *pages, int index, int length) {
  enum { SLOT_BYTES = sizeof(Page) / PAGE_SLOTS };
  const int page = (unsigned)index / PAGE_SLOTS, slot = (unsigned)index % PAGE_SLOTS;
  if (index - slot < length)
    lane_prefetch((char *)page_at(store, pages[page]) + slot * SLOT_BYTES, LANES * SLOT_BYTES);
}

KERNEL_INLINE Particle particle_blank(int species) {
  const Particle particle = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, (int16_t)species, false, 0};
  return particle;
}

KERNEL_INLINE Particle shard_particle(const Store *store, const Shard *shard, int species,
                                      int index) {
  const Page *page = page_holding(store, shard->first_list + species, index);
  const int slot = (unsigned)index % PAGE_SLOTS;
  if (LANES > 1 && slot % LANES == 0) { // a CPU does not foresee the jump from page to page
    const int64_t list = shard->first_list + species;
    page_prefetch(store, list_pages(store, list), index + PAGE_SLOTS, store->count[list]);
  }
  Particle particle = particle_blank(species);
  if (store_tracks(store, species)) particle.id = *id_at(store, shard->first_list + species, index);
  EACH (a, DIM) {
    particle.cell[a] = shard->corner[a] + (page->position[a][slot] >> FRACTION_BITS);
    particle.fraction[a] = page->position[a][slot] & (ONE_CELL - 1);
  }
  EACH (a, 3) particle.u[a] = page->u[a][slot];
  return particle;
}

KERNEL_INLINE int shard_count(const Store *store, const Shard *shard, int species) {
  return store->count[shard->first_list + species];
}

// After these faults the lists are not sound. The host stops the run at its next look.
KERNEL_INLINE bool store_broken(const Store *store) {
  return store->tally->faults & (FAULT_POOL_EMPTY | FAULT_TILE_FULL);
}

// A shard of the tile that holds one of this rank's cells. Values of `draw` spread evenly over
// them.
KERNEL_INLINE Shard shard_of_cell(const Store *store, const int cell[3], unsigned draw) {
  int tile[3];
  Shard shard;
  EACH (a, 3) {
    tile[a] = a < DIM ? (cell[a] + store->tile_lead[a]) >> store->tile_bits[a] : 0;
    shard.corner[a] = a < DIM ? (tile[a] << store->tile_bits[a]) - store->tile_lead[a] : 0;
  }
  const uint64_t scattered = draw * SCATTER;
  shard.first_list = store_list(store, tile, (int)(scattered * (unsigned)store->shards >> 32), 0);
  return shard;
}

// Lengthens a list by 1 to PAGE_SLOTS slots, and returns the first. Their page may be another
// member's to fetch, so it is sure to be there only in a later launch.
KERNEL_INLINE int list_claim(const Store *store, int64_t list, int count) {
  const int first = atomic_add(&store->count[list], count);
  const unsigned last = (unsigned)first + (unsigned)count - 1;
  if ((int)(last % PAGE_SLOTS) >= count) return first;

  const int top = atomic_add(store->free_count, -1) - 1;
  if (top < 0 || (int)(last / PAGE_SLOTS) >= store->table_width)
    atomic_or(&store->tally->faults, top < 0 ? FAULT_POOL_EMPTY : FAULT_TILE_FULL);
  else
    list_pages(store, list)[last / PAGE_SLOTS] = store->free_pages[top];
  return first;
}

KERNEL_INLINE int queue_length(const Queue *queue) {
  return min_int(*queue->count, queue->capacity);
}

KERNEL_INLINE void transit_put(const Store *store, int index, const Particle *particle) {
  if (index >= store->transit.capacity) {
    atomic_or(&store->tally->faults, FAULT_TRANSIT_FULL);
    return;
  }
  store->transit.particles[index] = *particle;
  if (particle->escaped) store->slots[atomic_add(store_escaped_count(store), 1)] = index;
}

// Brings back a cell that lies just beyond a periodic side.
KERNEL_INLINE int wrapped_cell(const Grid *grid, int axis, int cell) {
  return cell + (cell < 0 ? grid->cells[axis] : cell >= grid->cells[axis] ? -grid->cells[axis] : 0);
}

KERNEL_INLINE void particle_wrap(const Grid *grid, Particle *particle) {
  EACH (a, DIM) particle->cell[a] = wrapped_cell(grid, a, particle->cell[a]);
}
