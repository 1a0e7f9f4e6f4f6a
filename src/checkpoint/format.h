// What the writer and the reader agree on. Any change here is a new version of the format, but
// for attributes that a reader can do without.
#pragma once

#include "base/hdf5_input.h"
#include "checkpoint/checkpoint.h"

enum { FORMAT_VERSION = 2 };

// Particles are indexed and checked in blocks of at most this many.
enum { BLOCK_PARTICLES = 8192 };

// A row of an index: a rank's blocks, or a block's particles.
typedef struct {
  int64_t lo[3], hi[3]; // the cells that they lie in
  int64_t first, count;
  uint64_t content_checksum; // of a block's particles; 0 for a part
  uint64_t row_checksum;     // of the words above
} Span;

enum { SPAN_WORDS = sizeof(Span) / sizeof(int64_t) };

// The datasets of one species.
typedef struct {
  Dataset position, u, blocks, parts;
} SpeciesData;

// A row of `position` has a word for each axis, and then a tracked particle's id.
static inline int position_width(const Store *store, int species) {
  return store->grid.dim + store_tracks(store, species);
}

// A checksum is the sum of these terms over an array, so ranks can take any part of it.
static inline uint64_t checksum_term(int64_t index, uint64_t word) {
  return hash_add((uint64_t)index * 0x9e3779b97f4a7c15U, word);
}

// A real counts as the double that it equals, whatever the precision it is stored in.
static inline uint64_t checksum_real_term(int64_t index, double value) {
  uint64_t word;
  __builtin_memcpy(&word, &value, sizeof word);
  return checksum_term(index, word);
}

// Of 64-bit values that stand from `first` on in their array.
uint64_t checksum_words(const void *words, int64_t first, int64_t count);

static inline uint64_t span_checksum(const Span *span) {
  return checksum_words(span, 0, SPAN_WORDS - 1);
}

// Collective.
uint64_t checksum_of_ranks(uint64_t own);

// A piece of a field component, x running slowest as it does in the file.
typedef struct {
  int64_t start[3], count[3];
} Slab;
Slab slab_of(const Box *piece);
uint64_t checksum_field(const Grid *grid, const Box *piece, const double *values);
const char *field_name(int component);

// The header's numbers, as attributes of 64-bit values.
typedef struct {
  const char *name;
  size_t offset;
  ValueType type;
  int words;
  bool per_species;
  int since; // the version that brought it in; in older files it is zero
} HeaderEntry;

// In the order they are read, ending in an entry with no name.
extern const HeaderEntry header_entries[];

static inline int entry_words(const HeaderEntry *entry, const Header *header) {
  if (entry->since > header->version) return 0;
  return entry->words * (entry->per_species ? (int)header->species : 1);
}

uint64_t header_checksum(const Header *header);

// The header's Origin. Its own checksum keeps header_checksum what it is without one.
void origin_write(Node root, const Deck *deck);
// Returns whether it is absent or matches its checksum.
bool origin_read(Hdf5Input *input, Origin *origin);
