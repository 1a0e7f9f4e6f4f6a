// Where particles live. The grid is covered by tiles, and a rank has the part of each that lies in
// its box. A tile keeps one list per species and shard, and a list is a row of pages from one pool.
// Shards share out the work of a dense tile among teams.
//
// A particle that changes list for any reason passes through the transit buffer.
#pragma once

#include "backend/device.h"
#include "base/memory.h"
#include "base/tally.h"
#include "grid/domain.h"

// Positions are in fixed point, so precision does not depend on the distance from the wall.
enum { FRACTION_BITS = 24, ONE_CELL = 1 << FRACTION_BITS };

// Pages are numbered from 1.
enum { PAGE_SLOTS = 128, NO_PAGE = 0 };

// Tiles are as large as lets their fields and sums fit in 48 KiB of a GPU's shared memory: 64,
// 32 x 16 and 8 x 8 x 8 cells, less for higher orders and doubles. A place in 128 would overflow.
#define TILE_HALVINGS(order) (((order) > 1) + FORESHOCK_DOUBLE)
#define TILE_BITS(dim, order, axis)                                                                \
  ((axis) >= (dim) ? 0                                                                             \
   : (axis) == 0   ? ((dim) == 3 ? 3 : 7 - (dim))                                                  \
   : (axis) == 1   ? 6 - (dim)-TILE_HALVINGS(order) / 2                                            \
                   : 3 - TILE_HALVINGS(order))
#define TILE_CELLS(dim, order, axis) (1 << TILE_BITS(dim, order, axis))

// A particle outside any list.
typedef struct {
  int cell[3];
  int fraction[3]; // of the cell, in [0, ONE_CELL)
  real u[3];       // four-velocity, half a step earlier
  int16_t species; // or NO_SPECIES, in an unused entry
  int16_t escaped; // it met the injector's edge, and is to be replaced by upstream plasma
  uint64_t id;     // kept only for tracked species
} Particle;

enum { NO_SPECIES = -1 };

// Ids are made from how a particle came to be, so they are unique with no word between ranks. From
// the lowest bit: its species; whether the injector supplied it; its number among the particles
// loaded, or supplied; and how often the injector has replaced it, modulo 2^13.
enum { ID_GENERATION_SHIFT = 50 };

INLINE uint64_t particle_id(int species, bool supplied, uint64_t number) {
  return (number * 2 + supplied) * MAX_SPECIES + (uint64_t)species;
}

INLINE uint64_t replacement_id(uint64_t id) {
  return (id + ((uint64_t)1 << ID_GENERATION_SHIFT)) & INT64_MAX;
}

typedef struct {
  Particle *particles;
  int *count; // passes the capacity where entries did not fit
  int capacity;
} Queue;

typedef struct {
  Grid grid;
  int tile_bits[3];  // a tile is 2 to this power cells long
  int tile_lead[3];  // tiles are counted from this many cells before the corner of the box
  Box tiles;         // those that this rank has part of
  int tile_slots[3]; // how many have lists; along x they form a ring, so that cuts can move
  int shards, species_count;
  int64_t list_count;

  int *count;      // particles in each list
  int *page_table; // a row of `table_width` pages for each list, and NO_PAGE past its end
  int table_width;

  char *pages;
  uint64_t *ids;    // for each slot of each page, where any species is tracked
  unsigned tracked; // bit s for species s
  int page_count;
  int *free_pages, *free_count; // a stack

  Queue transit;
  // While settling, the places of the particles in transit in their new lists. Until then, the
  // places in transit of those that escaped.
  int *slots;

  Tally *tally;
} Store;

C_LINKAGE void store_create(Store *store, Memory *memory, const Deck *deck, const Domain *domain,
                            Tally *tally);
C_LINKAGE void store_start(Store *store);
C_LINKAGE void store_set_grid(Store *store, const Grid *grid);

// For a box that has moved on along x to become `grid`. Tiles stay behind with their particles.
C_LINKAGE void store_move_box(Store *store, const Grid *grid);

// Puts the particles in transit into their lists. All must belong to this rank.
C_LINKAGE void store_settle(Store *store);

INLINE bool store_tracks(const Store *store, int species) { return store->tracked >> species & 1; }

INLINE int *store_escaped_count(const Store *store) { return store->transit.count + 1; }

// One for each shard of each tile.
INLINE int64_t store_teams(const Store *store) { return box_volume(&store->tiles) * store->shards; }

INLINE int64_t store_list(const Store *store, const int tile[3], int shard, int species) {
  int64_t slot = 0;
  EACH (k, 2) slot = (slot + tile[2 - k] - store->tiles.lo[2 - k]) * store->tile_slots[1 - k];
  slot += (unsigned)tile[0] % (unsigned)store->tile_slots[0];
  return (slot * store->shards + shard) * store->species_count + species;
}

// The work of one team.
typedef struct {
  int corner[3];      // the tile's first cell
  int64_t first_list; // that of species 0; the others follow
} Shard;

INLINE Shard shard_of_team(const Store *store, int64_t team_index, int dim) {
  int tile[3];
  box_cell(&store->tiles, team_index / store->shards, dim, tile);
  Shard shard;
  EACH (a, 3)
    shard.corner[a] = a < dim ? (tile[a] << store->tile_bits[a]) - store->tile_lead[a] : 0;
  shard.first_list = store_list(store, tile, (int)(team_index % store->shards), 0);
  return shard;
}

// The same wherever and whenever it is computed, so samples do not depend on storage.
INLINE uint64_t particle_hash(const Grid *grid, const Particle *particle) {
  uint64_t hash = hash_add((uint64_t)particle->species, grid_cell_number(grid, particle->cell));
  EACH (a, 3) hash = hash_add_real(hash ^ (uint64_t)particle->fraction[a], particle->u[a]);
  return hash;
}

// gamma - 1, without cancellation.
INLINE real particle_kinetic(const Particle *particle) {
  const real *u = particle->u;
  const real square = u[0] * u[0] + u[1] * u[1] + u[2] * u[2];
  return square / (1 + real_sqrt(1 + square));
}

DECLARE_KERNEL(fill_free_pages, Store, int64_t)
DECLARE_KERNEL(claim_slots, Store, int64_t)
DECLARE_KERNEL(place_particles, Store, int64_t)

// Declares a kernel that is compiled for each order of the shapes; `name` picks one by the grid.
#define DECLARE_SHAPED_KERNEL(name, Args)                                                          \
  DECLARE_KERNEL(name##_order_1, Args, int64_t)                                                    \
  DECLARE_KERNEL(name##_order_2, Args, int64_t)                                                    \
  DECLARE_KERNEL(name##_order_3, Args, int64_t)                                                    \
  static inline void name(const Args *args, int64_t teams) {                                       \
    const int order = args->grid.shape_order;                                                      \
    (order == 1 ? name##_order_1 : order == 2 ? name##_order_2 : name##_order_3)(args, teams);     \
  }
