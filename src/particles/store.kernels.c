#include "particles/pages.h"

TEAM_KERNEL(fill_free_pages, Store) {
  LAUNCH_EACH (i, args->page_count) args->free_pages[i] = args->page_count - 1 - (int)i;
  if (team.index == 0 && team_leader()) *args->free_count = args->page_count;
}

// A particle in transit, and where it belongs.
typedef struct {
  Particle particle;
  Shard shard;
  int64_t list;
} Arrival;

KERNEL_INLINE int arrival_count(const Store *store) {
  return store_broken(store) ? 0 : queue_length(&store->transit);
}

// False for an unused entry.
KERNEL_INLINE bool arrival_at(const Store *store, int64_t index, Arrival *arrival) {
  Particle *particle = &arrival->particle;
  *particle = store->transit.particles[index];
  if (particle->species == NO_SPECIES) return false;
  particle_wrap(&store->grid, particle);
  arrival->shard = shard_of_cell(store, particle->cell, (unsigned)particle->fraction[0]);
  arrival->list = arrival->shard.first_list + particle->species;
  return true;
}

TEAM_KERNEL(claim_slots, Store) {
  const int count = arrival_count(args);
  LAUNCH_EACH (i, count) {
    Arrival arrival;
    if (arrival_at(args, i, &arrival)) args->slots[i] = list_claim(args, arrival.list, 1);
  }
}

TEAM_KERNEL(place_particles, Store) {
  const int count = arrival_count(args);
  LAUNCH_EACH (i, count) {
    Arrival arrival;
    if (!arrival_at(args, i, &arrival)) continue;
    const Particle *particle = &arrival.particle;
    const int index = args->slots[i], slot = (unsigned)index % PAGE_SLOTS;
    if (store_tracks(args, particle->species)) *id_at(args, arrival.list, index) = particle->id;
    Page *page = page_holding(args, arrival.list, index);
    EACH (a, DIM)
      page->position[a][slot] =
          (particle->cell[a] - arrival.shard.corner[a]) * ONE_CELL + particle->fraction[a];
    EACH (a, 3) page->u[a][slot] = particle->u[a];
  }
}
