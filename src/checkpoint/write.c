#include "base/ranks.h"
#include "checkpoint/averages.h"
#include "checkpoint/format.h"
#include "checkpoint/kernels.h"
#include "diagnostics/census.h"
#include "diagnostics/field_dump.h"

#include <string.h>

enum { MOST_BATCH_BLOCKS = 64 };

void checkpoint_writer_create(CheckpointWriter *writer, Memory *memory,
                              const Simulation *simulation) {
  const Box widest = domain_box_at(&simulation->domain.widest, simulation->domain.place);
  writer->load =
      memory_take(memory, PURPOSE_OUTPUT, SPACE_PINNED, box_size(&widest, 0), sizeof(int64_t));
  if (memory->counting) return;
  FILE *text = fmemopen(writer->header.deck, MAX_SAVED_DECK, "w");
  if (text) deck_write(simulation->deck, text);
  if (!text || fclose(text) != 0) fail_alone("the resolved deck does not fit in a checkpoint");
}

// Returns the component's checksum.
static uint64_t write_field(Node root, const Fields *fields, int component,
                            const Staging *staging) {
  const Grid *grid = &fields->grid;
  const Box own = fields_update_box(fields, 0, 0);
  const int64_t shape[3] = {fields->walls.end, grid->cells[1], grid->cells[2]};
  const int64_t capacity = staging->bytes / (int64_t)(sizeof(double) + sizeof(real));
  double *wide = (double *)staging->host;
  real *stored = (real *)(wide + capacity);
  FieldCopy copy = {*grid, *fields, component, .buffer = (double *)staging->device};
  Dataset dataset = dataset_create(root, field_name(component), VALUE_REAL, grid->dim, shape);
  uint64_t checksum = 0;
  for (int64_t index = 0;; index++) {
    copy.piece = box_piece(&own, capacity, index);
    const int64_t volume = box_volume(&copy.piece);
    if (ranks_max(volume) == 0) break;
    save_field(&copy, copy.piece);
    device_copy(wide, copy.buffer, (size_t)volume * sizeof(double));
    checksum += checksum_field(grid, &copy.piece, wide);
    for (int64_t i = 0; i < volume; i++) stored[i] = (real)wide[i];
    const Slab slab = slab_of(&copy.piece);
    dataset_write(&dataset, slab.start, slab.count, stored);
  }
  dataset_close(&dataset);
  return checksum_of_ranks(checksum);
}

// Blocks of one species on their way to the file, laid out in the staging buffer.
typedef struct {
  const Grid *grid;
  int64_t *load;
  int width;          // of a row of `position`
  Particle *exported; // one block
  int64_t *position;
  real *u;
  int capacity; // in blocks
  Span blocks[MOST_BATCH_BLOCKS];
  int64_t first_particle, first_block; // the batch's rows in the file
  int64_t particle_count, block_count;
} Batch;

static void batch_lay_out(Batch *batch, const Staging *staging) {
  const int64_t width = batch->width, room = staging->bytes / BLOCK_PARTICLES - sizeof(Particle);
  _Static_assert(BLOCK_PARTICLES * (sizeof(Particle) + 7 * 8) <= LEAST_STAGING_BYTES,
                 "no block fits");
  batch->capacity = (int)min_long(room / (width * 8 + 3 * sizeof(real)), MOST_BATCH_BLOCKS);
  batch->exported = (Particle *)staging->host;
  batch->position = (int64_t *)(batch->exported + BLOCK_PARTICLES);
  batch->u = (real *)(batch->position + width * batch->capacity * BLOCK_PARTICLES);
}

static Span span_create(Box cells, int64_t first, int64_t count, uint64_t content_checksum) {
  Span span = {.first = first, .count = count, .content_checksum = content_checksum};
  for (int a = 0; a < 3; a++) span.lo[a] = cells.lo[a], span.hi[a] = cells.hi[a];
  span.row_checksum = span_checksum(&span);
  return span;
}

static void batch_add_exported(Batch *batch, int count) {
  const int dim = batch->grid->dim, width = batch->width, first_plane = batch->grid->own.lo[0];
  const int64_t first = batch->first_particle + batch->particle_count;
  int64_t *position = batch->position + width * batch->particle_count;
  real *u = batch->u + 3 * batch->particle_count;
  Box cells = {{INT_MAX, INT_MAX, INT_MAX}, {0, 0, 0}};
  uint64_t checksum = 0;
  for (int i = 0; i < count; i++) {
    const Particle particle = batch->exported[i];
    if (width > dim) position[width * i + dim] = (int64_t)particle.id;
    batch->load[particle.cell[0] - first_plane]++;
    EACH (a, 3) {
      cells.lo[a] = min_int(cells.lo[a], particle.cell[a]);
      cells.hi[a] = max_int(cells.hi[a], particle.cell[a] + 1);
      if (a < dim)
        position[width * i + a] = (int64_t)particle.cell[a] * ONE_CELL + particle.fraction[a];
      u[3 * i + a] = particle.u[a];
    }
  }
  for (int k = 0; k < 3 * count; k++) checksum += checksum_real_term(3 * first + k, u[k]);
  checksum += checksum_words(position, width * first, width * count);
  batch->blocks[batch->block_count++] = span_create(cells, first, count, checksum);
  batch->particle_count += count;
}

static void write_rows(Dataset *dataset, int64_t first, int64_t count, int width,
                       const void *rows) {
  dataset_write_alone(dataset, (int64_t[]){first, 0}, (int64_t[]){count, width}, rows);
}

static void batch_flush(Batch *batch, SpeciesData *data) {
  const int64_t first = batch->first_particle, count = batch->particle_count;
  write_rows(&data->position, first, count, batch->width, batch->position);
  write_rows(&data->u, first, count, 3, batch->u);
  write_rows(&data->blocks, batch->first_block, batch->block_count, SPAN_WORDS, batch->blocks);
  batch->first_particle += count;
  batch->first_block += batch->block_count;
  batch->particle_count = batch->block_count = 0;
}

static Dataset create_table(Node group, const char *name, ValueType type, int64_t rows, int width) {
  return dataset_create(group, name, type, 2, (int64_t[]){rows, width});
}

// Each rank writes one run of rows, at its own pace. Returns the species' count.
static int64_t write_species(const Hdf5File *file, const Store *store, int species, int64_t *load,
                             Output *output) {
  const int64_t own = exporter_begin(&output->exporter, store, species, 1), all = ranks_sum(own);
  const int64_t blocks = divide_up(own, BLOCK_PARTICLES);
  Batch batch = {.grid = &store->grid, .width = position_width(store, species)};
  batch.load = load;
  batch.first_particle = ranks_sum_before(own);
  batch.first_block = ranks_sum_before(blocks);
  batch_lay_out(&batch, &output->staging);

  const Node group = group_open(file->root, path_of("species_%d", species + 1).text);
  SpeciesData data;
  data.parts = create_table(group, "parts", VALUE_U64, rank_count(), SPAN_WORDS);
  data.blocks = create_table(group, "blocks", VALUE_U64, ranks_sum(blocks), SPAN_WORDS);
  data.position = create_table(group, "position", VALUE_I64, all, batch.width);
  data.u = create_table(group, "u", VALUE_REAL, all, 3);
  const Span part = span_create(store->grid.own, batch.first_block, blocks, 0);
  write_rows(&data.parts, this_rank(), 1, SPAN_WORDS, &part);
  for (int64_t left = blocks; left > 0; left--) {
    batch_add_exported(&batch,
                       exporter_next(&output->exporter, batch.exported, NULL, BLOCK_PARTICLES));
    if (batch.block_count < batch.capacity && left > 1) continue;
    batch_flush(&batch, &data);
    if (left > 1) hdf5_begin_flush(file);
  }
  dataset_close(&data.parts);
  dataset_close(&data.blocks);
  dataset_close(&data.position);
  dataset_close(&data.u);
  group_close(group);
  return all;
}

// Returns its checksum. No particle lies beyond the cells that the solver updates.
static uint64_t write_load(Node root, const Simulation *simulation, int64_t *load) {
  const Domain *domain = &simulation->domain;
  const Box own = fields_update_box(&simulation->fields, 0, 0);
  const bool writes = domain->place[1] == 0 && domain->place[2] == 0;
  const int64_t first = own.lo[0], count = box_size(&own, 0), all = simulation->fields.walls.end;
  for (int64_t start = 0, piece = 1 << 16; start < count; start += piece)
    MPI_Allreduce(MPI_IN_PLACE, load + start, (int)min_long(piece, count - start), MPI_INT64_T,
                  MPI_SUM, simulation->balancer.slab);
  Dataset dataset = dataset_create(root, "load", VALUE_I64, 1, &all);
  if (writes && count > 0) dataset_write_alone(&dataset, &first, &count, load);
  dataset_close(&dataset);
  return checksum_of_ranks(writes ? checksum_words(load, first, count) : 0);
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
                      Output *output) {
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

  Hdf5File file;
  hdf5_create_guarded(&file, path);
  for (int c = 0; c < FIELD_COMPONENTS; c++)
    header->field_checksum[c] = write_field(file.root, &simulation->fields, c, &output->staging);
  memset(writer->load, 0, (size_t)box_size(&simulation->domain.grid.own, 0) * sizeof(int64_t));
  for (int s = 0; s < header->species; s++)
    header->particles[s] = write_species(&file, &simulation->store, s, writer->load, output);
  header->load_checksum = write_load(file.root, simulation, writer->load);
  averages_write(file.root, header, &output->histograms);
  write_header(file.root, header);
  origin_write(file.root, simulation->deck);
  hdf5_close(&file);
}
