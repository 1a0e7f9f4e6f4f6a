// Each rank reads on its own, and only what overlaps its cells. Values are stored as they come,
// which is safe whatever their bits, and the checksums then decide whether they may be used.
#include "base/hdf5_input.h"
#include "base/ranks.h"
#include "checkpoint/averages.h"
#include "checkpoint/buffer.h"
#include "checkpoint/format.h"
#include "checkpoint/lengthen.h"
#include "deck/edits.h"
#include "generator/load.h"
#include "particles/generator.h"

#include <inttypes.h>
#include <string.h>

enum { SPANS_AT_ONCE = 128 };

const char *flaw_text(Flaw flaw) {
  static const char *const texts[] = {
      [FLAW_AVERAGES] = "its averaged histograms do not match their checksums",
      [FLAW_PARTICLES] = "its particles do not match their checksums",
      [FLAW_FIELDS] = "its fields do not match their checksums",
      [FLAW_HEADER] = "its header does not match its checksum",
      [FLAW_UNREADABLE] = "HDF5 cannot read it",
  };
  return texts[flaw];
}

// Collective: the worst that any rank found.
static Flaw verdict(const Hdf5Input *input, bool sound, Flaw otherwise) {
  return (Flaw)ranks_max(input->failed ? FLAW_UNREADABLE : sound ? FLAW_NONE : otherwise);
}

// Returns whether it matches its checksum.
static bool read_header(Hdf5Input *input, Header *header) {
  for (const HeaderEntry *entry = header_entries; entry->name; entry++) {
    if (entry->since > header->version) continue;
    input_attribute(input, entry->name, entry->type, entry_words(entry, header),
                    (char *)header + entry->offset);
    if (header->species < 0 || header->species > MAX_SPECIES) return false;
  }
  uint64_t checksum = 0;
  input_text(input, "deck", header->deck, sizeof header->deck);
  input_attribute(input, "header_checksum", VALUE_U64, 1, &checksum);
  return checksum == header_checksum(header) && origin_read(input, &header->origin);
}

Flaw checkpoint_read_header(const char *path, Header *header, Deck *saved) {
  memset(header, 0, sizeof *header);
  Hdf5Input input = input_open(path);
  int64_t version = 0;
  input_attribute(&input, "format_version", VALUE_I64, 1, &version);
  const bool newer = !input.failed && version > FORMAT_VERSION;
  header->version = version;
  const bool sound = version >= 1 && !newer && read_header(&input, header);
  input_close(&input);
  fail_if_any(newer,
              "%s has format version %" PRId64 ", and this Foreshock reads up to %d; use "
              "the one that wrote it",
              path, version, FORMAT_VERSION);
  const Flaw flaw = verdict(&input, sound, FLAW_HEADER);
  if (flaw) return flaw;

  deck_parse_saved(saved, path, header->deck);
  saved->travel = header->travel;
  return FLAW_NONE;
}

// Puts each inner cut where the planes below it come closest to their share of the particles.
// Returns whether the planes' counts match their checksum.
static bool cut_by_load(Hdf5Input *input, const Header *header, int64_t planes, Domain *domain,
                        const Staging *staging) {
  const Dataset dataset = input_dataset(input, "load", VALUE_I64, 1);
  const int slabs = domain->ranks[0];
  int64_t *load = (int64_t *)staging->host;
  double total = 0, below = 0;
  for (int s = 0; s < header->species; s++) total += (double)header->particles[s];
  uint64_t checksum = 0;
  int cut = 1;
  for (int64_t first = 0, count; first < planes; first += count) {
    count = min_long(staging->bytes / (int64_t)sizeof *load, planes - first);
    input_read(input, &dataset, &first, &count, load);
    checksum += checksum_words(load, first, count);
    for (int64_t i = 0; i < count; below += (double)load[i++])
      while (cut < slabs && below + (double)load[i] / 2 > total * cut / slabs)
        domain->next.at[0][cut++] = (int)(first + i);
  }
  return checksum == header->load_checksum;
}

// A rank's pool holds little more than its share, so the cuts must be right from the start.
static Flaw place_cuts(Hdf5Input *input, const Header *header, Front front, Simulation *simulation,
                       const Staging *staging) {
  Domain *domain = &simulation->domain;
  if (!domain->moving || domain->ranks[0] == 1) return FLAW_NONE;
  const bool sound =
      this_rank() > 0 || cut_by_load(input, header, front.layer_end, domain, staging);
  const Flaw flaw = verdict(input, sound, FLAW_PARTICLES);
  MPI_Bcast(domain->next.at[0], domain->ranks[0], MPI_INT, 0, MPI_COMM_WORLD);
  domain_limit_widths(domain);
  domain_adopt_next(domain);
  fields_move_to(&simulation->fields, &domain->grid);
  store_set_grid(&simulation->store, &domain->grid);
  return flaw;
}

// The file has the cells that the solver updates. Those around them keep their initial fields.
static void start_unsaved_fields(const Deck *deck, const Fields *fields) {
  const Box saved = fields_update_box(fields, 0, 0);
  Box rest = fields_storage(fields);
  for (int a = 0; a < fields->grid.dim; a++) {
    const int first = clamp_int(saved.lo[a], rest.lo[a], rest.hi[a]);
    const int end = clamp_int(saved.hi[a], first, rest.hi[a]);
    FieldStart below = {fields->grid, *fields, generator_recipe(deck), rest}, above = below;
    below.box.hi[a] = rest.lo[a] = first;
    above.box.lo[a] = rest.hi[a] = end;
    generator_of(deck)->start_fields(&below, device_teams());
    generator_of(deck)->start_fields(&above, device_teams());
  }
}

static ValueType real_type(const Buffer *buffer) { return buffer->floats ? VALUE_F32 : VALUE_F64; }

// Returns the checksum of this rank's part.
static uint64_t read_field(Hdf5Input *input, const Fields *fields, int component,
                           const Buffer *buffer) {
  const Dataset dataset =
      input_dataset(input, field_name(component), real_type(buffer), fields->grid.dim);
  buffer_clear_sums(buffer);
  for (int64_t index = 0;; index++) {
    const FieldCopy copy = buffer_field_piece(buffer, fields, component, index);
    const int64_t volume = box_volume(&copy.piece);
    if (volume == 0) return (uint64_t)buffer_sums(buffer).checksum;
    const Slab slab = slab_of(&copy.piece);
    input_read(input, &dataset, slab.start, slab.count, buffer_on_host(buffer, copy.buffer.start));
    buffer_send(buffer, copy.buffer.start, volume * value_bytes(buffer->floats));
    buffer_sum_field(buffer, &copy);
    restore_field(&copy, field_runs(&copy));
  }
}

static Flaw read_fields(Hdf5Input *input, const Header *header, Simulation *simulation,
                        const Buffer *buffer) {
  bool sound = true;
  for (int c = 0; c < FIELD_COMPONENTS; c++)
    sound &= checksum_of_ranks(read_field(input, &simulation->fields, c, buffer)) ==
             header->field_checksum[c];
  exchange_halo(&simulation->exchange, (Cargo){CARGO_FIELDS, simulation->fields.values});
  return verdict(input, sound, FLAW_FIELDS);
}

typedef struct {
  Hdf5Input *input;
  const Store *store;
  const Buffer *buffer;
  int species;
  Table position, u, blocks, parts;
  int64_t first; // of the rows that are to be read next
  int count;
  uint64_t checksum; // that the index gives for all rows so far
} SpeciesReader;

// These return false at the first damage.
typedef bool SpanReader(SpeciesReader *reader, const Span *span);

static bool span_overlaps(const Span *span, const Box *own) {
  bool overlaps = true;
  for (int a = 0; a < 3; a++) overlaps &= span->lo[a] < own->hi[a] && span->hi[a] > own->lo[a];
  return overlaps;
}

// Hands `read` those rows of an index that overlap this rank's cells.
static bool read_index(SpeciesReader *reader, const Table *index, int64_t first, int64_t count,
                       SpanReader *read) {
  Span spans[SPANS_AT_ONCE];
  for (int64_t done = 0, rows; done < count; done += rows) {
    rows = min_long(SPANS_AT_ONCE, count - done);
    table_read(reader->input, index, first + done, rows, spans);
    for (const Span *span = spans; span < spans + rows; span++) {
      if (reader->input->failed || span->row_checksum != span_checksum(span)) return false;
      if (span_overlaps(span, &reader->store->grid.own) && !read(reader, span)) return false;
    }
  }
  return true;
}

static void read_batch(SpeciesReader *reader) {
  const Buffer *buffer = reader->buffer;
  const Store *store = reader->store;
  const RowBatch rows = buffer_rows(buffer, store, reader->species, reader->first, reader->count);
  reader->count = 0;
  if (rows.count == 0) return;
  table_read(reader->input, &reader->position, rows.first, rows.count,
             buffer_on_host(buffer, rows.position));
  table_read(reader->input, &reader->u, rows.first, rows.count,
             buffer_on_host(buffer, rows.u.start));
  if (reader->input->failed) return;

  Claim *claims = buffer_claims(&rows);
  buffer_send(buffer, rows.position, (char *)claims - (char *)rows.position);
  const Unpacking unpacking = {
      store->grid, *store, rows, claims, &buffer->sums->taken, &buffer->sums->checksum};
  claim_rows(&unpacking, device_teams());
  place_rows(&unpacking, device_teams());
}

// Blocks that follow each other in the file are read together.
static bool read_block(SpeciesReader *reader, const Span *block) {
  if (block->first < 0 || block->count < 0 || block->count > BLOCK_PARTICLES) return false;
  const int capacity = buffer_row_capacity(reader->buffer, reader->store, reader->species);
  if (block->first - reader->first != reader->count || reader->count + block->count > capacity)
    read_batch(reader);
  if (reader->count == 0) reader->first = block->first;
  reader->count += (int)block->count;
  reader->checksum += block->content_checksum;
  return true;
}

static bool read_part(SpeciesReader *reader, const Span *part) {
  return read_index(reader, &reader->blocks, part->first, part->count, read_block);
}

static Table open_table(Hdf5Input *input, int species, const char *name, ValueType type,
                        int width) {
  return table_open(input, path_of("species_%d/%s", species + 1, name).text, type, width);
}

// Collective. Returns whether this rank found it sound.
static bool read_species(Hdf5Input *input, const Header *header, const Store *store, int species,
                         const Buffer *buffer) {
  SpeciesReader reader = {
      input,
      store,
      buffer,
      species,
      .position = open_table(input, species, "position", VALUE_I64, position_width(store, species)),
      .u = open_table(input, species, "u", real_type(buffer), 3),
      .blocks = open_table(input, species, "blocks", VALUE_U64, SPAN_WORDS),
      .parts = open_table(input, species, "parts", VALUE_U64, SPAN_WORDS)};
  buffer_clear_sums(buffer);
  const bool indexed = read_index(&reader, &reader.parts, 0, header->parts, read_part);
  read_batch(&reader);
  table_close(&reader.position);
  table_close(&reader.u);
  table_close(&reader.blocks);
  table_close(&reader.parts);
  const Sums sums = buffer_sums(buffer);
  return ranks_sum(sums.taken) == header->particles[species] && indexed &&
         (uint64_t)sums.checksum == reader.checksum;
}

static Flaw read_particles(Hdf5Input *input, const Header *header, const Store *store,
                           const Buffer *buffer) {
  bool sound = true;
  for (int s = 0; s < header->species; s++) sound &= read_species(input, header, store, s, buffer);
  return verdict(input, sound, FLAW_PARTICLES);
}

Flaw checkpoint_load(const char *path, const Header *header, const Deck *saved,
                     Simulation *simulation, Output *output) {
  const Front front = front_at(saved, header->step);
  const bool longer = deck_is_longer(simulation->deck, saved);
  const Buffer buffer = buffer_in(&output->staging, header->real_bytes);
  Hdf5Input input = input_open(path);
  Flaw flaw = place_cuts(&input, header, front, simulation, &output->staging);
  simulation_start(simulation);
  fields_place_layer(&simulation->fields, front);
  start_unsaved_fields(simulation->deck, &simulation->fields);
  if (!flaw) flaw = read_fields(&input, header, simulation, &buffer);
  if (!flaw) flaw = read_particles(&input, header, &simulation->store, &buffer);
  if (!flaw) {
    const bool sound = averages_read(&input, header, simulation->deck, saved, &output->histograms);
    flaw = verdict(&input, sound, FLAW_AVERAGES);
  }
  input_close(&input);
  if (flaw) return flaw;

  simulation->injector.supply = header->supply;
  if (this_rank() == 0) device_copy(&simulation->tally->flows, &header->flows, sizeof(Flows));
  memcpy(output->histograms.half_range, header->half_range, sizeof header->half_range);
  output->ledger.initial = header->initial_energy;
  output->tracker.fit = header->front_fit;
  simulation_check(simulation);
  if (longer) move_layer_clear(simulation, front);
  return FLAW_NONE;
}
