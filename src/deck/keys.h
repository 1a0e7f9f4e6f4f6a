// The table of keys, and the types of their values. Reading, deck.txt and the reference page all
// go by it, so a new key is one row in keys.c and one member of Deck.
#pragma once

#include "deck/reader.h"

typedef enum {
  KEY_STORED,      // goes into a member of Deck
  KEY_TERM,        // goes into a member of ShockTerms, and is not saved
  KEY_FIXED,       // its default is the only value that this version runs
  KEY_UNAVAILABLE, // physics that we lack: refused, unless at its default
  KEY_UNNEEDED,    // tunes Entity's internals
} KeyUse;

// How a restart may change a key.
typedef enum {
  EDIT_NEVER,
  EDIT_FREELY,
  EDIT_TO_LENGTHEN, // the box, along x
  EDIT_WITH_LENGTH, // a share of the box, so that it stays as many cells
  EDIT_SAME_CELLS,  // a layer's thickness, so that it does
} KeyEdit;

typedef struct Type Type;

typedef struct {
  char path[MAX_KEY]; // # stands for a repeated section's number, a final * for any ending
  const char *meaning;
  KeyUse use;
  KeyEdit edit;
  const Type *type;    // NULL if any value will do
  size_t offset, size; // of its member; the size is 0 if it has none in the Deck
  int unsaved_species; // for so many of the first species, deck.txt has it under another key
  bool required;
  char fallback[48];          // the default, as a deck would give it
  const char *rule;           // the default in words, where it depends on other keys
  double min, max;            // of a number; both 0 for no limits, DBL_MIN for "above 0"
  const char *const *choices; // in the order of the member's enum, ending in NULL
  const char *former;         // its path in older versions of Entity
} Key;

typedef void KeyVisitor(void *context, const Key *key);

// Visits the table's rows as they stand.
void keys_visit_rows(KeyVisitor *visit, void *context);
// Visits a deck's keys: each species' and histogram's in turn, and its generator's at the end of
// [setup].
void keys_visit(const Deck *deck, KeyVisitor *visit, void *context);
void keys_visit_problem(const Problem *problem, KeyVisitor *visit, void *context);

// One key on its way into the deck.
typedef struct {
  Reader *reader;
  Deck *deck;
  const Key *key;
  Setting *setting;
} Assignment;

// One key on its way out.
typedef struct {
  FILE *file;
  const Deck *deck;
  const Key *key;
  const void *data;
} Member;

typedef bool ReadValue(const Assignment *assignment, const Value *value, void *member);

struct Type {
  const char *name;
  ReadValue *read;
  void (*write)(const Member *member);
};

// scalars.c
extern const Type real_type, integer_type, flag_type, text_type, choice_type, folder_name_type,
    problem_type, bytes_type, clock_type, rank_count_type;
// lists.c
extern const Type resolution_type, extent_type, field_boundary_type, particle_boundary_type,
    layers_type, decomposition_type, downsampling_type, momentum_range_type, species_set_type;
// histograms.c
extern const Type variables_type, scales_type, bins_type, ranges_type, window_type;
// quantities.c
extern const Type field_quantities_type, stats_quantities_type;

// Reports a mistake in `value`, at its own line, and returns false.
PRINTF_LIKE(3)
bool reject(const Assignment *assignment, const Value *value, const char *format, ...);

// The parts that other types are made of.
ReadValue read_real, read_integer, read_span;
bool read_items(const Assignment *assignment, const Value *list, ReadValue *read, void *items,
                size_t item_size);
bool read_text(const Assignment *assignment, const Value *value, char *text, size_t capacity);
bool read_choice(const Assignment *assignment, const Value *value, const char *const *choices,
                 int *choice);
bool add_species(const Assignment *assignment, const Value *value, int64_t number, unsigned *set);
void write_pair(const Member *member);
void write_real(FILE *file, double real);
void write_text(FILE *file, const char *text);

static inline unsigned all_species(const Deck *deck) { return (1U << deck->species_count) - 1; }

enum { MAX_PHRASE = 256 };

// Such as "from 0 to 1"; empty for a key with no limits.
void describe_range(const Key *key, char phrase[MAX_PHRASE]);
// Such as "a", "b" or "c".
void describe_choices(const char *const *choices, char phrase[MAX_PHRASE]);
