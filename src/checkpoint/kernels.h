// The kernels that saving and restoring need. Their buffers hold values as the file does.
#pragma once

#include "fields/fields.h"
#include "particles/store.h"

// Particles are indexed and checked in blocks of at most this many, and moved in batches of blocks.
enum { BLOCK_PARTICLES = 8192, MOST_BATCH_BLOCKS = 64 };

// Reals in the precision of the build that wrote them, or 64-bit integers.
typedef struct {
  void *start;
  bool floats;
} Values;

INLINE int value_bytes(bool floats) { return floats ? sizeof(float) : sizeof(double); }

// Adds up the checksum of a piece of a field component, which is a box in the file's array.
typedef struct {
  Grid grid;
  Values values;
  int64_t first;     // the index in the array of the first value
  int64_t stride[2]; // of the array's first two axes
  int64_t count[3];
  int64_t *sum;
} FieldChecksum;
DECLARE_KERNEL(sum_field, FieldChecksum, int64_t)

// Each team takes up to this many values along the last axis.
enum { TEAM_TERMS = 4096 };

// Between one component in a box of cells and a buffer in which x runs slowest.
typedef struct {
  Grid grid;
  Fields fields;
  int component;
  Box piece;
  Values buffer;
} FieldCopy;
DECLARE_KERNEL(save_field, FieldCopy, Box)
DECLARE_KERNEL(restore_field, FieldCopy, Box)

// They take runs along the last axis, unless that is x, so as to use whole cache lines on both
// sides.
enum { FIELD_RUN = 16 };

// What they are launched on: a cell for each run.
static inline Box field_runs(const FieldCopy *copy) {
  const int last = copy->grid.dim - 1;
  Box runs = copy->piece;
  if (last > 0) runs.hi[last] = runs.lo[last] + (int)divide_up(box_size(&runs, last), FIELD_RUN);
  return runs;
}

// A batch of one species' particles.
typedef struct {
  int species;
  int64_t first; // in the file
  int count;
  int64_t *position;
  Values u;
} RowBatch;

// A row of `position` has a word for each axis, and then a tracked particle's id.
INLINE int position_width(const Store *store, int species) {
  return store->grid.dim + store_tracks(store, species);
}

// The shard that is saved `order`-th. Tiles go with x slowest, the axis that ranks are mostly cut
// along, so that a block concerns few of the ranks that read it back.
INLINE Shard shard_in_order(const Store *store, int64_t order, int dim) {
  const int64_t along_x = max_int(box_size(&store->tiles, 0), 1);
  const int64_t across = max_long(box_volume(&store->tiles) / along_x, 1);
  const int64_t tile = order / store->shards;
  return shard_of_team(
      store, (tile % across * along_x + tile / across) * store->shards + order % store->shards,
      dim);
}

// The cells of this rank in the tile with this corner.
INLINE Box tile_cells(const Store *store, const int corner[3]) {
  Box tile;
  EACH (a, 3) tile.lo[a] = corner[a], tile.hi[a] = corner[a] + (1 << store->tile_bits[a]);
  return box_overlap(tile, store->grid.own);
}

// A place among a species' particles, as they are saved.
typedef struct {
  int64_t order; // of the shard
  int index;     // in its list
} Cursor;

// A team fills the rows of each block.
typedef struct {
  Grid grid;
  Store store;
  RowBatch rows;
  Cursor start[MOST_BATCH_BLOCKS];
  uint64_t *checksums; // of each block
  int64_t *load;       // gains the particles in each of this rank's planes along x
} Packing;
DECLARE_KERNEL(pack_blocks, Packing, int64_t)

// Neighbouring rows that go to neighbouring slots of a list.
typedef struct {
  int count; // 0 for a row that is not this rank's
  int first_slot;
} Claim;

// Like store_settle, this takes two launches. Rows may hold any bits: those that lie outside this
// rank's cells are left out.
typedef struct {
  Grid grid;
  Store store;
  RowBatch rows;
  Claim *claims;     // each at the index of its first row
  int64_t *taken;    // gains the rows that are this rank's
  int64_t *checksum; // gains that of all rows
} Unpacking;
DECLARE_KERNEL(claim_rows, Unpacking, int64_t)
DECLARE_KERNEL(place_rows, Unpacking, int64_t)

// Adds to Ex the step that the filtered charge on its node makes.
DECLARE_KERNEL(add_charge_to_ex, Fields, Box)

// These set FAULT_NOT_FINITE.
DECLARE_KERNEL(screen_fields, Fields, Box)
DECLARE_KERNEL(screen_particles, Store, int64_t)
