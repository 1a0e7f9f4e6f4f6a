// What the writer and the reader agree on. Any change here is a new version of the format, but
// for attributes that a reader can do without.
#pragma once

#include "base/hdf5_input.h"
#include "checkpoint/checkpoint.h"

enum { FORMAT_VERSION = 2 };

// A row of an index: a rank's blocks, or a block's particles.
typedef struct {
  int64_t lo[3], hi[3]; // the cells that they lie in
  int64_t first, count;
  uint64_t content_checksum; // of a block's particles; 0 for a part
  uint64_t row_checksum;     // of the words above
} Span;

enum { SPAN_WORDS = sizeof(Span) / sizeof(int64_t) };

// Of 64-bit values that stand from `first` on in their array; see checkpoint/checksum.h.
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
