// Settling takes two launches, so that no member ever waits for another to find it a page.
#include "particles/pages.h"

TEAM_KERNEL(fill_free_pages, Store) {
  LAUNCH_EACH (i, args->page_count) args->free_pages[i] = args->page_count - 1 - (int)i;
  if (team.index == 0 && team_leader()) *args->free_count = args->page_count;
}

// The list that a particle in transit belongs in, and its cell as tiles are counted.
KERNEL_INLINE int64_t list_for(const Store *store, const Particle *particle, int cell[3]) {
  int tile[3];
  EACH (a, 3) {
    cell[a] = a < DIM ? wrapped_cell(&store->grid, a, particle->cell[a]) + store->tile_lead[a] : 0;
    tile[a] = a < DIM ? cell[a] >> store->tile_bits[a] : 0;
  }
  const uint64_t scattered = (unsigned)particle->fraction[0] * SCATTER;
  return store_list(store, tile, (int)(scattered * (unsigned)store->shards >> 32),
                    particle->species);
}

TEAM_KERNEL(claim_slots, Store) {
  const int length = store_broken(args) ? 0 : queue_length(&args->transit);
  LAUNCH_EACH (i, length) {
    const Particle particle = args->transit.particles[i];
    if (particle.species == NO_SPECIES) continue;
    int cell[3];
    const int64_t list = list_for(args, &particle, cell);
    const int slot = args->slots[i] = atomic_add(&args->count[list], 1);
    if (slot % PAGE_SLOTS) continue;

    const int top = atomic_add(args->free_count, -1) - 1;
    if (top < 0 || slot / PAGE_SLOTS >= args->table_width)
      atomic_or(&args->tally->faults, top < 0 ? FAULT_POOL_EMPTY : FAULT_TILE_FULL);
    else
      list_pages(args, list)[slot / PAGE_SLOTS] = args->free_pages[top];
  }
}

TEAM_KERNEL(place_particles, Store) {
  const int length = store_broken(args) ? 0 : queue_length(&args->transit);
  LAUNCH_EACH (i, length) {
    const Particle particle = args->transit.particles[i];
    if (particle.species == NO_SPECIES) continue;
    int cell[3];
    const int64_t list = list_for(args, &particle, cell);
    if (store_tracks(args, particle.species)) *id_at(args, list, args->slots[i]) = particle.id;
    Page *page = page_holding(args, list, args->slots[i]);
    const int slot = args->slots[i] % PAGE_SLOTS;
    EACH (a, DIM) {
      const int in_tile = cell[a] & ((1 << args->tile_bits[a]) - 1);
      page->position[a][slot] = in_tile * ONE_CELL + particle.fraction[a];
    }
    EACH (a, 3) page->u[a][slot] = particle.u[a];
  }
}
