// Each rank reads on its own, and only what overlaps its cells. No particle is stored before its
// block has passed its checksum.
#include "base/hdf5_input.h"
#include "base/ranks.h"
#include "checkpoint/averages.h"
#include "checkpoint/format.h"
#include "checkpoint/kernels.h"
#include "checkpoint/lengthen.h"
#include "deck/edits.h"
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

// Returns the checksum of this rank's part.
static uint64_t read_field(Hdf5Input *input, const Fields *fields, int component,
                           const Staging *staging) {
  const Dataset dataset = input_dataset(input, field_name(component), VALUE_F64, fields->grid.dim);
  const Box own = fields_update_box(fields, 0, 0);
  FieldCopy copy = {fields->grid, *fields, component, .buffer = (double *)staging->device};
  uint64_t checksum = 0;
  for (int64_t index = 0;; index++) {
    copy.piece = box_piece(&own, staging->bytes / (int64_t)sizeof(double), index);
    if (box_volume(&copy.piece) == 0) return checksum;
    const Slab slab = slab_of(&copy.piece);
    input_read(input, &dataset, slab.start, slab.count, staging->host);
    checksum += checksum_field(&fields->grid, &copy.piece, (const double *)staging->host);
    device_copy(copy.buffer, staging->host, (size_t)box_volume(&copy.piece) * sizeof(double));
    restore_field(&copy, copy.piece);
  }
}

static Flaw read_fields(Hdf5Input *input, const Header *header, Simulation *simulation,
                        const Staging *staging) {
  bool sound = true;
  for (int c = 0; c < FIELD_COMPONENTS; c++)
    sound &= checksum_of_ranks(read_field(input, &simulation->fields, c, staging)) ==
             header->field_checksum[c];
  exchange_halo(&simulation->exchange, (Cargo){CARGO_FIELDS, simulation->fields.values});
  return verdict(input, sound, FLAW_FIELDS);
}

typedef struct {
  Hdf5Input *input;
  SpeciesData data;
  Store *store;
  const Staging *staging;
  int species;
  int64_t taken; // particles
  int waiting;   // of those, in transit
} SpeciesReader;

// These return false at the first damage.
typedef bool SpanReader(SpeciesReader *reader, const Span *span);

static void read_rows(SpeciesReader *reader, const Dataset *dataset, int64_t first, int64_t count,
                      int width, void *rows) {
  input_read(reader->input, dataset, (int64_t[]){first, 0}, (int64_t[]){count, width}, rows);
}

static bool span_overlaps(const Span *span, const Box *own) {
  bool overlaps = true;
  for (int a = 0; a < 3; a++) overlaps &= span->lo[a] < own->hi[a] && span->hi[a] > own->lo[a];
  return overlaps;
}

// Hands `read` those rows of an index that overlap this rank's cells, after `expect` has seen them.
static bool read_index(SpeciesReader *reader, const Dataset *index, int64_t first, int64_t count,
                       SpanReader *expect, SpanReader *read) {
  const Box *own = &reader->store->grid.own;
  Span spans[SPANS_AT_ONCE];
  for (int64_t done = 0, rows; done < count; done += rows) {
    rows = min_long(SPANS_AT_ONCE, count - done);
    read_rows(reader, index, first + done, rows, SPAN_WORDS, spans);
    for (const Span *span = spans; span < spans + rows; span++) {
      if (reader->input->failed || span->row_checksum != span_checksum(span)) return false;
      if (expect && span_overlaps(span, own) && !expect(reader, span)) return false;
    }
    for (const Span *span = spans; span < spans + rows; span++)
      if (span_overlaps(span, own) && !read(reader, span)) return false;
  }
  return true;
}

static void settle_waiting(SpeciesReader *reader) {
  device_copy(reader->store->transit.count, &reader->waiting, sizeof reader->waiting);
  store_settle(reader->store);
  reader->waiting = 0;
}

static void take_particles(SpeciesReader *reader, const Particle *particles, int count) {
  const Queue *transit = &reader->store->transit;
  // A CPU settles them while they are in its cache.
  const int room = device_is_host ? min_int(transit->capacity, BLOCK_PARTICLES) : transit->capacity;
  for (int done = 0, batch; done < count; done += batch) {
    batch = min_int(room - reader->waiting, count - done);
    device_copy(transit->particles + reader->waiting, particles + done,
                (size_t)batch * sizeof(Particle));
    reader->waiting += batch;
    if (reader->waiting == room) settle_waiting(reader);
  }
  reader->taken += count;
}

// The disk fetches a block while earlier ones are worked on.
static bool expect_block(SpeciesReader *reader, const Span *block) {
  if (block->count > BLOCK_PARTICLES) return false;
  input_expect(reader->input, &reader->data.position, block->first, block->count);
  input_expect(reader->input, &reader->data.u, block->first, block->count);
  return true;
}

static bool read_block(SpeciesReader *reader, const Span *block) {
  const Grid *grid = &reader->store->grid;
  const int dim = grid->dim, count = (int)block->count;
  const int width = position_width(reader->store, reader->species);
  Particle *particles = (Particle *)reader->staging->host;
  int64_t *position = (int64_t *)(particles + BLOCK_PARTICLES);
  double *u = (double *)(position + 4 * BLOCK_PARTICLES);
  read_rows(reader, &reader->data.position, block->first, count, width, position);
  read_rows(reader, &reader->data.u, block->first, count, 3, u);
  const uint64_t checksum = checksum_words(position, width * block->first, width * count) +
                            checksum_words(u, 3 * block->first, 3 * count);
  if (reader->input->failed || checksum != block->content_checksum) return false;

  int own = 0;
  for (int i = 0; i < count; i++) {
    Particle *particle = &particles[own];
    *particle = (Particle){.species = (int16_t)reader->species};
    EACH (a, 3) {
      const int64_t place = a < dim ? position[width * i + a] : 0;
      particle->cell[a] = (int)(place >> FRACTION_BITS);
      particle->fraction[a] = (int)(place & (ONE_CELL - 1));
      particle->u[a] = (real)u[3 * i + a];
    }
    if (width > dim) particle->id = (uint64_t)position[width * i + dim];
    own += box_contains(&grid->own, particle->cell);
  }
  take_particles(reader, particles, own);
  return true;
}

static bool read_part(SpeciesReader *reader, const Span *part) {
  return read_index(reader, &reader->data.blocks, part->first, part->count, expect_block,
                    read_block);
}

static Dataset open_table(Hdf5Input *input, int species, const char *name, ValueType type) {
  return input_dataset(input, path_of("species_%d/%s", species + 1, name).text, type, 2);
}

static Flaw read_particles(Hdf5Input *input, const Header *header, Store *store,
                           const Staging *staging) {
  bool sound = true;
  for (int s = 0; s < header->species; s++) {
    const SpeciesData data = {.position = open_table(input, s, "position", VALUE_I64),
                              .u = open_table(input, s, "u", VALUE_F64),
                              .blocks = open_table(input, s, "blocks", VALUE_U64),
                              .parts = open_table(input, s, "parts", VALUE_U64)};
    SpeciesReader reader = {input, data, store, staging, s, 0, 0};
    sound = sound && read_index(&reader, &data.parts, 0, header->parts, NULL, read_part);
    settle_waiting(&reader);
    sound &= ranks_sum(reader.taken) == header->particles[s];
  }
  return verdict(input, sound, FLAW_PARTICLES);
}

Flaw checkpoint_load(const char *path, const Header *header, const Deck *saved,
                     Simulation *simulation, Output *output) {
  const Front front = front_at(saved, header->step);
  const bool longer = deck_is_longer(simulation->deck, saved);
  const Staging *staging = &output->staging;
  Hdf5Input input = input_open(path);
  Flaw flaw = place_cuts(&input, header, front, simulation, staging);
  simulation_start(simulation);
  if (longer) {
    fields_place_layer(&simulation->fields, front);
    generator_start_fields(simulation->deck, &simulation->fields);
  }
  if (!flaw) flaw = read_fields(&input, header, simulation, staging);
  if (!flaw) flaw = read_particles(&input, header, &simulation->store, staging);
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
