#include "particles/store.h"

#include <limits.h>

enum {
  SHARD_PARTICLES = 16384, // in the upstream plasma: few enough that teams finish together
  SMALLEST_SHARD = 1024,
  CROWDING = 24, // a list may always grow to this many times its upstream length
  CHEAP_TABLE_ENTRIES = 4 << 20,
  MIN_TRANSIT = 1 << 17,
};

// The share of particles that leave a list or arrive in a step. They cross faces at no more than c.
static double moving_share(const Deck *deck, const Domain *domain, const Store *store) {
  double square = 0;
  for (int a = 0; a < deck->dim; a++) {
    const double faces = box_size(&store->tiles, a) + (domain->ranks[a] > 1);
    const double per_cell = a == 0 && domain->moving ? 1.0 / (1 << store->tile_bits[0])
                                                     : faces / box_size(&domain->grid.own, a);
    square += per_cell * per_cell;
  }
  return 1.25 * sqrt(square) * deck->dt / deck->dx;
}

// The buffer serves a step or a move of the cuts, never both. Leavers keep their entries while
// others arrive, and each of two cuts must be able to outrun the plasma, and a window.
static int plan_transit(const Deck *deck, const Domain *domain, const Store *store) {
  const Box *own = &domain->grid.own;
  const double plane =
      (deck_densest_ppc(deck) + deck->species_count) * box_size(own, 1) * box_size(own, 2);
  const bool balanced = domain->moving && domain->ranks[0] > 1;
  const double end_planes = balanced ? CUT_PLANES : deck->problem->injector ? 4 : 1;
  const double step = moving_share(deck, domain, store) * domain->max_particles;
  const double window_planes = deck_has_window(deck) ? 2 * WINDOW_STRIDE * MAX_COMPRESSION : 0;
  const double period_planes = domain_period_planes(deck) / deck->generator.density_bound;
  const double move = balanced ? (4 * period_planes + window_planes) * plane : 0;
  const double floor = fmin(MIN_TRANSIT, 2 * domain->max_particles) + 1024;
  return (int)fmin(fmax(step, move) + end_planes * plane + floor, INT_MAX / 2);
}

static size_t page_bytes(int dim) { return PAGE_SLOTS * (dim * sizeof(int) + 3 * sizeof(real)); }

void store_create(Store *store, Memory *memory, const Deck *deck, const Domain *domain,
                  Tally *tally) {
  *store = (Store){.species_count = deck->species_count, .tally = tally};
  store_set_grid(store, &domain->grid);
  const Box widest = domain_box_at(&domain->widest, domain->place);
  double tile_particles = deck_densest_ppc(deck);
  int64_t tiles = 1;
  for (int a = 0; a < 3; a++) {
    const int size = 1 << store->tile_bits[a];
    store->tile_slots[a] =
        a == 0 && domain->moving ? box_size(&widest, a) / size + 2 : box_size(&store->tiles, a);
    tiles *= store->tile_slots[a];
    tile_particles *= min_int(size, box_size(&widest, a));
  }
  // A small grid needs smaller shards, or the device waits for its few most crowded tiles.
  const double to_fill_device =
      fmin(4.0 * device_teams() / (double)tiles, tile_particles / SMALLEST_SHARD);
  store->shards = (int)fmax(ceil(tile_particles / SHARD_PARTICLES), fmax(to_fill_device, 1));
  store->list_count = tiles * store->shards * store->species_count;

  // Each list may end in a page that is almost empty.
  const double pages = domain->max_particles / PAGE_SLOTS +
                       fmin((double)store->list_count, domain->max_particles) + 1;
  const double list_pages = tile_particles / (store->shards * store->species_count * PAGE_SLOTS);
  const double width =
      fmax(CROWDING * list_pages + 8, CHEAP_TABLE_ENTRIES / (double)store->list_count);
  store->table_width = (int)fmin(width, domain->max_particles / PAGE_SLOTS + 1);
  store->page_count = (int)fmin(pages, INT_MAX);
  store->transit.capacity = plan_transit(deck, domain, store);

  const Purpose purpose = PURPOSE_PARTICLES;
  const int64_t lists = store->list_count, transit = store->transit.capacity;
  store->pages =
      memory_take(memory, purpose, SPACE_DEVICE, (int64_t)pages + 1, page_bytes(deck->dim));
  for (int s = 0; s < deck->species_count; s++)
    store->tracked |= (unsigned)deck->species[s].tracking << s;
  store->ids =
      memory_take(memory, purpose, SPACE_DEVICE,
                  store->tracked ? ((int64_t)pages + 1) * PAGE_SLOTS : 0, sizeof(uint64_t));
  store->free_pages = memory_take(memory, purpose, SPACE_DEVICE, (int64_t)pages, sizeof(int));
  store->free_count = memory_take(memory, purpose, SPACE_DEVICE, 1, sizeof(int));
  store->count = memory_take(memory, purpose, SPACE_DEVICE, lists, sizeof(int));
  store->page_table =
      memory_take(memory, purpose, SPACE_DEVICE, lists * store->table_width, sizeof(int));
  store->transit.particles = memory_take(memory, purpose, SPACE_DEVICE, transit, sizeof(Particle));
  store->transit.count = memory_take(memory, purpose, SPACE_DEVICE, 2, sizeof(int));
  store->slots = memory_take(memory, purpose, SPACE_DEVICE, transit, sizeof(int));
}

void store_start(Store *store) { fill_free_pages(store, device_teams()); }

void store_set_grid(Store *store, const Grid *grid) {
  store->grid = *grid;
  for (int a = 0; a < 3; a++) {
    store->tile_bits[a] = TILE_BITS(grid->dim, grid->shape_order, a);
    store->tiles.lo[a] = (grid->own.lo[a] + store->tile_lead[a]) >> store->tile_bits[a];
    store->tiles.hi[a] =
        (int)divide_up(grid->own.hi[a] + store->tile_lead[a], 1 << store->tile_bits[a]);
  }
}

void store_move_box(Store *store, const Grid *grid) {
  const int lists_repeat = store->tile_slots[0] << store->tile_bits[0];
  store->tile_lead[0] =
      (store->tile_lead[0] + (int)(grid->moved - store->grid.moved)) % lists_repeat;
  store_set_grid(store, grid);
}

void store_settle(Store *store) {
  claim_slots(store, device_teams());
  place_particles(store, device_teams());
  device_zero(store->transit.count, 2 * sizeof(int));
}
