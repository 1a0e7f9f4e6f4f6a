// Settling takes two launches, so that no member ever waits for another to find it a page. Most
// particles find theirs in the first.
#include "particles/pages.h"

enum { PLACED = -1 };

TEAM_KERNEL(fill_free_pages, Store) {
  LAUNCH_EACH (i, args->page_count) args->free_pages[i] = NO_PAGE + args->page_count - (int)i;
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

// False if the list has no page for this index yet.
KERNEL_INLINE bool arrival_place(const Store *store, const Arrival *arrival, int index) {
  const Particle *particle = &arrival->particle;
  const int row = (unsigned)index / PAGE_SLOTS, slot = (unsigned)index % PAGE_SLOTS;
  const int number = row < store->table_width ? list_pages(store, arrival->list)[row] : NO_PAGE;
  if (number == NO_PAGE) return false;
  if (store_tracks(store, particle->species)) *id_at(store, arrival->list, index) = particle->id;
  Page *page = page_at(store, number);
  EACH (a, DIM)
    page->position[a][slot] =
        (particle->cell[a] - arrival->shard.corner[a]) * ONE_CELL + particle->fraction[a];
  EACH (a, 3) page->u[a][slot] = particle->u[a];
  return true;
}

TEAM_KERNEL(claim_slots, Store) {
  const int count = arrival_count(args);
  LAUNCH_EACH (i, count) {
    Arrival arrival;
    const int index = arrival_at(args, i, &arrival) ? list_claim(args, arrival.list, 1) : PLACED;
    args->slots[i] = index == PLACED || arrival_place(args, &arrival, index) ? PLACED : index;
  }
}

TEAM_KERNEL(place_particles, Store) {
  const int count = arrival_count(args);
  LAUNCH_EACH (i, count) {
    Arrival arrival;
    if (args->slots[i] != PLACED && arrival_at(args, i, &arrival))
      arrival_place(args, &arrival, args->slots[i]);
  }
}
