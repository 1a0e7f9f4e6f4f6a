#include "base/ranks.h"
#include "checkpoint/averages.h"
#include "checkpoint/buffer.h"
#include "checkpoint/format.h"
#include "diagnostics/census.h"
#include "diagnostics/field_dump.h"

#include <string.h>

void checkpoint_writer_create(CheckpointWriter *writer, Memory *memory,
                              const Simulation *simulation) {
  const Box widest = domain_box_at(&simulation->domain.widest, simulation->domain.place);
  writer->load =
      memory_take(memory, PURPOSE_OUTPUT, SPACE_DEVICE, box_size(&widest, 0), sizeof(int64_t));
  writer->counts =
      memory_take(memory, PURPOSE_OUTPUT, SPACE_PINNED, simulation->store.list_count, sizeof(int));
  if (memory->counting) return;
  FILE *text = fmemopen(writer->header.deck, MAX_SAVED_DECK, "w");
  if (text) deck_write(simulation->deck, text);
  if (!text || fclose(text) != 0) fail_alone("the resolved deck does not fit in a checkpoint");
}

// Returns the component's checksum.
static uint64_t write_field(const Hdf5File *file, const Fields *fields, int component,
                            const Buffer *buffer) {
  const Grid *grid = &fields->grid;
  const int64_t shape[3] = {fields->walls.end, grid->cells[1], grid->cells[2]};
  Dataset dataset = dataset_create(file->root, field_name(component), VALUE_REAL, grid->dim, shape);
  buffer_clear_sums(buffer);
  for (int64_t index = 0;; index++) {
    const FieldCopy copy = buffer_field_piece(buffer, fields, component, index);
    const int64_t volume = box_volume(&copy.piece);
    if (ranks_max(volume) == 0) break;
    save_field(&copy, field_runs(&copy));
    buffer_sum_field(buffer, &copy);
    const Slab slab = slab_of(&copy.piece);
    dataset_write(&dataset, slab.start, slab.count,
                  buffer_fetch(buffer, copy.buffer.start, volume * (int64_t)sizeof(real)));
    hdf5_begin_flush(file);
  }
  dataset_close(&dataset);
  return checksum_of_ranks((uint64_t)buffer_sums(buffer).checksum);
}

static Span span_create(Box cells, int64_t first, int64_t count, uint64_t content_checksum) {
  Span span = {.first = first, .count = count, .content_checksum = content_checksum};
  for (int a = 0; a < 3; a++) span.lo[a] = cells.lo[a], span.hi[a] = cells.hi[a];
  span.row_checksum = span_checksum(&span);
  return span;
}

typedef struct {
  const CheckpointWriter *writer;
  const Store *store;
  const Buffer *buffer;
  int species;
  Dataset position, u, blocks, parts;
  Cursor cursor;
  int64_t next_row, next_block; // in the file
} SpeciesWriter;

// Moves the cursor past `count` particles, and returns a box around their tiles.
static Box pass_particles(SpeciesWriter *out, int count) {
  Box cells = {{INT_MAX, INT_MAX, INT_MAX}, {0, 0, 0}};
  Cursor *cursor = &out->cursor;
  while (count > 0) {
    const Shard shard = shard_in_order(out->store, cursor->order, out->store->grid.dim);
    const int left = out->writer->counts[shard.first_list + out->species] - cursor->index;
    const Box tile = tile_cells(out->store, shard.corner);
    for (int a = 0; a < 3 && left > 0; a++) {
      cells.lo[a] = min_int(cells.lo[a], tile.lo[a]);
      cells.hi[a] = max_int(cells.hi[a], tile.hi[a]);
    }
    *cursor = left > count ? (Cursor){cursor->order, cursor->index + count}
                           : (Cursor){cursor->order + 1, 0};
    count -= left;
  }
  return cells;
}

static void write_rows(Dataset *dataset, int64_t first, int64_t count, int width,
                       const void *rows) {
  dataset_write_alone(dataset, (int64_t[]){first, 0}, (int64_t[]){count, width}, rows);
}

static int block_length(int batch_length, int block) {
  return min_int(batch_length - block * BLOCK_PARTICLES, BLOCK_PARTICLES);
}

static void write_batch(SpeciesWriter *out, int count) {
  const Buffer *buffer = out->buffer;
  const Store *store = out->store;
  const int blocks = (int)divide_up(count, BLOCK_PARTICLES);
  const int width = position_width(store, out->species);
  const RowBatch rows = buffer_rows(buffer, store, out->species, out->next_row, count);
  Packing packing = {store->grid, *store, rows, .checksums = buffer->sums->blocks,
                     .load = out->writer->load};
  Box cells[MOST_BATCH_BLOCKS];
  for (int b = 0; b < blocks; b++) {
    packing.start[b] = out->cursor;
    cells[b] = pass_particles(out, block_length(count, b));
  }
  pack_blocks(&packing, blocks);

  const Sums sums = buffer_sums(buffer);
  Span spans[MOST_BATCH_BLOCKS];
  for (int b = 0; b < blocks; b++)
    spans[b] = span_create(cells[b], rows.first + (int64_t)b * BLOCK_PARTICLES,
                           block_length(count, b), sums.blocks[b]);
  write_rows(&out->blocks, out->next_block, blocks, SPAN_WORDS, spans);
  write_rows(&out->position, rows.first, count, width,
             buffer_fetch(buffer, rows.position, (int64_t)sizeof(int64_t) * width * count));
  write_rows(&out->u, rows.first, count, 3,
             buffer_fetch(buffer, rows.u.start, (int64_t)sizeof(real) * 3 * count));
  out->next_row += count;
  out->next_block += blocks;
}

static Dataset create_table(Node group, const char *name, ValueType type, int64_t rows, int width) {
  return dataset_create(group, name, type, 2, (int64_t[]){rows, width});
}

// Each rank writes one run of rows, at its own pace. Returns the species' count.
static int64_t write_species(const Hdf5File *file, const CheckpointWriter *writer,
                             const Store *store, int species, const Buffer *buffer) {
  int64_t own = 0;
  for (int64_t list = species; list < store->list_count; list += store->species_count)
    own += writer->counts[list];
  const int64_t all = ranks_sum(own), blocks = divide_up(own, BLOCK_PARTICLES);
  SpeciesWriter out = {writer, store, buffer, species, .next_row = ranks_sum_before(own)};
  out.next_block = ranks_sum_before(blocks);

  const Node group = group_open(file->root, path_of("species_%d", species + 1).text);
  out.parts = create_table(group, "parts", VALUE_U64, rank_count(), SPAN_WORDS);
  out.blocks = create_table(group, "blocks", VALUE_U64, ranks_sum(blocks), SPAN_WORDS);
  out.position = create_table(group, "position", VALUE_I64, all, position_width(store, species));
  out.u = create_table(group, "u", VALUE_REAL, all, 3);
  const Span part = span_create(store->grid.own, out.next_block, blocks, 0);
  write_rows(&out.parts, this_rank(), 1, SPAN_WORDS, &part);
  const int capacity = buffer_row_capacity(buffer, store, species);
  for (int64_t left = own; left > 0; left -= capacity) {
    write_batch(&out, (int)min_long(left, capacity));
    hdf5_begin_flush(file);
  }
  dataset_close(&out.parts);
  dataset_close(&out.blocks);
  dataset_close(&out.position);
  dataset_close(&out.u);
  group_close(group);
  return all;
}

// Returns its checksum. No particle lies beyond the cells that the solver updates.
static uint64_t write_load(Node root, const Simulation *simulation, const int64_t *load,
                           const Staging *staging) {
  enum { PIECE = LEAST_STAGING_BYTES / sizeof *load }; // the same on all ranks of a slab
  const Domain *domain = &simulation->domain;
  const Box own = fields_update_box(&simulation->fields, 0, 0);
  const bool writes = domain->place[1] == 0 && domain->place[2] == 0;
  const int64_t all = simulation->fields.walls.end;
  Dataset dataset = dataset_create(root, "load", VALUE_I64, 1, &all);
  uint64_t checksum = 0;
  for (int64_t first = own.lo[0]; first < own.hi[0]; first += PIECE) {
    const int64_t count = min_long(PIECE, own.hi[0] - first);
    device_copy(staging->host, load + (first - own.lo[0]), (size_t)count * sizeof *load);
    MPI_Allreduce(MPI_IN_PLACE, staging->host, (int)count, MPI_INT64_T, MPI_SUM,
                  simulation->balancer.slab);
    if (!writes) continue;
    dataset_write_alone(&dataset, &first, &count, staging->host);
    checksum += checksum_words(staging->host, first, count);
  }
  dataset_close(&dataset);
  return checksum_of_ranks(checksum);
}

static void write_header(Node root, const Header *header) {
  const uint64_t checksum = header_checksum(header);
  attribute_int(root, "format_version", FORMAT_VERSION);
  for (const HeaderEntry *entry = header_entries; entry->name; entry++)
    attribute_array(root, entry->name, entry->type, entry_words(entry, header),
                    (const char *)header + entry->offset);
  attribute_text(root, "deck", header->deck);
  attribute_scalar(root, "header_checksum", VALUE_U64, &checksum);
}

void checkpoint_write(CheckpointWriter *writer, const char *path, const Simulation *simulation,
                      const Output *output) {
  Header *header = &writer->header;
  header->version = FORMAT_VERSION;
  header->step = simulation->step;
  header->species = simulation->deck->species_count;
  header->travel = simulation->deck->travel;
  header->supply = simulation->injector.supply;
  header->flows = flows_total(simulation);
  memcpy(header->half_range, output->histograms.half_range, sizeof header->half_range);
  header->initial_energy = output->ledger.initial;
  header->front_fit = output->tracker.fit;
  header->parts = rank_count();
  header->real_bytes = sizeof(real);

  const Store *store = &simulation->store;
  const Buffer buffer = buffer_in(&output->staging, header->real_bytes);
  device_copy(writer->counts, store->count, (size_t)store->list_count * sizeof(int));
  device_zero(writer->load, (size_t)box_size(&store->grid.own, 0) * sizeof(int64_t));
  Hdf5File file;
  hdf5_create_guarded(&file, path);
  for (int c = 0; c < FIELD_COMPONENTS; c++)
    header->field_checksum[c] = write_field(&file, &simulation->fields, c, &buffer);
  for (int s = 0; s < header->species; s++)
    header->particles[s] = write_species(&file, writer, store, s, &buffer);
  header->load_checksum = write_load(file.root, simulation, writer->load, &output->staging);
  averages_write(file.root, header, &output->histograms);
  write_header(file.root, header);
  origin_write(file.root, simulation->deck);
  hdf5_close(&file);
}
