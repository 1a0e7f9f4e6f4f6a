// Between the state and buffers that are laid out as the file is.
#include "checkpoint/kernels.h"

#include "base/tally_kernel.h"
#include "checkpoint/checksum.h"
#include "fields/yee.h"
#include "particles/pages.h"

KERNEL_INLINE real value_at(Values values, int64_t i) {
  return values.floats ? (real)((const float *)values.start)[i]
                       : (real)((const double *)values.start)[i];
}

// Fields

TEAM_KERNEL(sum_field, FieldChecksum) {
  const int64_t length = args->count[2], teams = divide_up(length, TEAM_TERMS);
  const int64_t line = team.index / teams, first = team.index % teams * TEAM_TERMS;
  const int64_t index = args->first + line / args->count[1] * args->stride[0] +
                        line % args->count[1] * args->stride[1];
  const int64_t start = line * length, end = start + min_long(first + TEAM_TERMS, length);
  const uint64_t sum = checksum_values(args->values.start, args->values.floats, index - start,
                                       start + first + team_member(), end, TEAM_SIZE);
  team_add_to_total(args->sum, (int64_t)sum);
}

typedef struct {
  real *values;
  int64_t value_stride; // along the run
  int64_t buffered;     // the index of its first value in the buffer
  int64_t plane;        // how far on in the buffer the next lane's run is
  int length;
} FieldRun;

KERNEL_INLINE FieldRun field_run(const FieldCopy *copy, const int launched[3]) {
  enum { LAST = DIM - 1, RUN = DIM > 1 ? FIELD_RUN : 1 };
  const Box *piece = &copy->piece;
  int cell[3] = {launched[0], launched[1], launched[2]};
  cell[LAST] = piece->lo[LAST] + (launched[LAST] - piece->lo[LAST]) * RUN;
  FieldRun run = {
      field_at(&copy->fields, copy->component, cell), layout_stride(&copy->grid.field, LAST), 0,
      (int64_t)box_size(piece, 1) * box_size(piece, 2), min_int(piece->hi[LAST] - cell[LAST], RUN)};
  EACH (a, DIM) run.buffered = run.buffered * box_size(piece, a) + cell[a] - piece->lo[a];
  return run;
}

CELL_KERNEL(save_field, FieldCopy) {
  const FieldRun run = field_run(args, cell);
  real *buffer = (real *)args->buffer.start + run.buffered;
  for (int k = 0; k < run.length; k++)
    EACH (l, LANES)
      if (l < lanes) buffer[l * run.plane + k] = run.values[k * run.value_stride + l];
}

CELL_KERNEL(restore_field, FieldCopy) {
  const FieldRun run = field_run(args, cell);
  for (int k = 0; k < run.length; k++)
    EACH (l, LANES)
      if (l < lanes)
        run.values[k * run.value_stride + l] =
            value_at(args->buffer, run.buffered + l * run.plane + k);
}

// Particles. Functions that take the width of a row of `position` are inlined for each it may have.

// How many of `count` slots from `index` on in a list lie in one page.
KERNEL_INLINE int within_page(int index, int count) {
  return min_int(count, PAGE_SLOTS - (int)((unsigned)index % PAGE_SLOTS));
}

// A CPU takes a checksum while the page comes.
KERNEL_INLINE void prefetch_page_holding(const Store *store, int64_t list, int index) {
  if (LANES > 1) lane_prefetch(page_holding(store, list, index), sizeof(Page));
}

// One of `parts` interleaved parts of the checksum of some rows.
KERNEL_INLINE uint64_t checksum_rows(const RowBatch *rows, int64_t width, int64_t first, int count,
                                     int part, int parts) {
  const int64_t end = first + count;
  return checksum_values(rows->position, false, width * rows->first, width * first + part,
                         width * end, parts) +
         checksum_values(rows->u.start, rows->u.floats, 3 * rows->first, 3 * first + part, 3 * end,
                         parts);
}

// For slots of one page.
KERNEL_INLINE void pack_slots(const Packing *args, int width, const Shard *shard, int index,
                              int row, int count, int in_plane[TILE_PLANES]) {
  const Store *store = &args->store;
  const int64_t list = shard->first_list + args->rows.species;
  const int slot = (unsigned)index % PAGE_SLOTS;
  const Page *page = page_holding(store, list, index);
  int64_t *position = args->rows.position + (int64_t)row * width;
  real *u = (real *)args->rows.u.start + (int64_t)row * 3;
  TEAM_EACH (i, count) {
    EACH (a, DIM)
      position[i * width + a] = (int64_t)shard->corner[a] * ONE_CELL + page->position[a][slot + i];
    if (width > DIM) position[i * width + DIM] = (int64_t)*id_at(store, list, index + i);
  }
  TEAM_EACH (i, count)
    EACH (c, 3) u[i * 3 + c] = page->u[c][slot + i];
  TEAM_EACH (i, count) team_add(&in_plane[page->position[0][slot + i] >> FRACTION_BITS], 1);
}

// For slots of one list. Returns this member's part of their checksum.
KERNEL_INLINE uint64_t pack_list(const Packing *args, int width, const Shard *shard, int index,
                                 int row, int count) {
  TEAM_SHARED int in_plane[TILE_PLANES];
  const int64_t list = shard->first_list + args->rows.species;
  uint64_t checksum = 0;
  TEAM_EACH (x, TILE_PLANES) in_plane[x] = 0;
  team_sync();
  for (int done = 0, length; done < count; done += length) {
    length = within_page(index + done, count - done);
    pack_slots(args, width, shard, index + done, row + done, length, in_plane);
    team_sync();
    if (done + length < count) prefetch_page_holding(&args->store, list, index + done + length);
    checksum += checksum_rows(&args->rows, width, row + done, length, team_member(), TEAM_SIZE);
  }
  TEAM_EACH (x, TILE_PLANES)
    if (in_plane[x])
      atomic_add_long(&args->load[shard->corner[0] + x - args->grid.own.lo[0]], in_plane[x]);
  return checksum;
}

TEAM_KERNEL(pack_blocks, Packing) {
  const Store *store = &args->store;
  const int species = args->rows.species, first = (int)team.index * BLOCK_PARTICLES;
  const int end = min_int(first + BLOCK_PARTICLES, args->rows.count);
  Cursor cursor = args->start[team.index];
  uint64_t part = 0;
  for (int row = first, count; row < end; row += count, cursor.order++, cursor.index = 0) {
    const Shard shard = shard_in_order(store, cursor.order, DIM);
    count = min_int(shard_count(store, &shard, species) - cursor.index, end - row);
    if (count == 0) continue;
    part += store_tracks(store, species)
                ? pack_list(args, DIM + 1, &shard, cursor.index, row, count)
                : pack_list(args, DIM, &shard, cursor.index, row, count);
  }
  const int64_t checksum = team_sum((int64_t)part);
  if (team_leader()) args->checksums[team.index] = (uint64_t)checksum;
}

// A member takes this many rows at a time, and gives them all to the same shard of their tiles.
enum { STRETCH = TEAM_SIZE == 1 ? PAGE_SLOTS : 8 };

KERNEL_INLINE bool rows_lie_in(const RowBatch *rows, int64_t width, int first, int end,
                               const Box *cells) {
  uint64_t signs = 0; // of the distances from the box's faces
  for (int row = first; row < end; row++)
    EACH (a, DIM) {
      const uint64_t place = (uint64_t)rows->position[row * width + a];
      signs |= (place - (uint64_t)cells->lo[a] * ONE_CELL) |
               ((uint64_t)cells->hi[a] * ONE_CELL - 1 - place);
    }
  return !(signs >> 63);
}

// For a row that lies in this rank's cells.
KERNEL_INLINE Shard row_shard(const Unpacking *args, int64_t width, int row) {
  int cell[3];
  EACH (a, 3) cell[a] = a < DIM ? (int)(args->rows.position[row * width + a] >> FRACTION_BITS) : 0;
  return shard_of_cell(&args->store, cell, (unsigned)(args->rows.first / STRETCH + row / STRETCH));
}

// For as many rows from `row` on as lie in its tile. Most stretches lie wholly in one.
KERNEL_INLINE Claim claim_from(const Unpacking *args, int width, int row, int end) {
  const RowBatch *rows = &args->rows;
  Claim claim = {0, 0};
  if (!rows_lie_in(rows, width, row, row + 1, &args->grid.own)) return claim;
  const Shard shard = row_shard(args, width, row);
  const Box tile = tile_cells(&args->store, shard.corner);
  int next = row % STRETCH == 0 && rows_lie_in(rows, width, row, end, &tile) ? end : row + 1;
  while (next < end && rows_lie_in(rows, width, next, next + 1, &tile)) next++;
  claim.count = next - row;
  claim.first_slot = list_claim(&args->store, shard.first_list + rows->species, claim.count);
  return claim;
}

TEAM_KERNEL(claim_rows, Unpacking) {
  const bool tracked = store_tracks(&args->store, args->rows.species);
  int64_t taken = 0;
  LAUNCH_EACH (stretch, divide_up(args->rows.count, STRETCH)) {
    const int first = (int)stretch * STRETCH, end = min_int(first + STRETCH, args->rows.count);
    for (int row = first; row < end;) {
      const Claim claim =
          tracked ? claim_from(args, DIM + 1, row, end) : claim_from(args, DIM, row, end);
      args->claims[row] = claim;
      taken += claim.count;
      row += max_int(claim.count, 1);
    }
  }
  team_add_to_total(args->taken, taken);
}

// For slots of one page.
KERNEL_INLINE void unpack_slots(const Unpacking *args, int width, const Shard *shard, int index,
                                int row, int count) {
  const Store *store = &args->store;
  const int64_t list = shard->first_list + args->rows.species;
  const int slot = (unsigned)index % PAGE_SLOTS;
  const int64_t *position = args->rows.position + (int64_t)row * width;
  const Shard own = *shard; // which no store can alias
  Page *page = page_holding(store, list, index);
  for (int i = 0; i < count; i++) {
    EACH (a, DIM)
      page->position[a][slot + i] =
          (int)(position[i * width + a] - (int64_t)own.corner[a] * ONE_CELL);
    if (width > DIM) *id_at(store, list, index + i) = (uint64_t)position[i * width + DIM];
  }
  for (int i = 0; i < count; i++)
    EACH (c, 3) page->u[c][slot + i] = value_at(args->rows.u, ((int64_t)row + i) * 3 + c);
}

// Returns its checksum.
KERNEL_INLINE uint64_t place_stretch(const Unpacking *args, int width, int first, int end,
                                     bool placing) {
  const Claim head = args->claims[first];
  if (placing && head.count)
    prefetch_page_holding(&args->store,
                          row_shard(args, width, first).first_list + args->rows.species,
                          head.first_slot + head.count - 1);
  const uint64_t checksum = checksum_rows(&args->rows, width, first, end - first, 0, 1);
  for (int row = first; placing && row < end; row += max_int(args->claims[row].count, 1)) {
    const Claim claim = args->claims[row];
    if (claim.count == 0) continue;
    const Shard shard = row_shard(args, width, row);
    for (int done = 0, length; done < claim.count; done += length) {
      length = within_page(claim.first_slot + done, claim.count - done);
      unpack_slots(args, width, &shard, claim.first_slot + done, row + done, length);
    }
  }
  return checksum;
}

// A full pool must not pass for damage, so the checksum is taken even then.
TEAM_KERNEL(place_rows, Unpacking) {
  const bool tracked = store_tracks(&args->store, args->rows.species);
  const bool placing = !store_broken(&args->store);
  uint64_t checksum = 0;
  LAUNCH_EACH (stretch, divide_up(args->rows.count, STRETCH)) {
    const int first = (int)stretch * STRETCH, end = min_int(first + STRETCH, args->rows.count);
    checksum += tracked ? place_stretch(args, DIM + 1, first, end, placing)
                        : place_stretch(args, DIM, first, end, placing);
  }
  team_add_to_total(args->checksum, (int64_t)checksum);
}
