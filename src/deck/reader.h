// What the stages of reading share: the settings found so far, and how to complain about them.
//
//   syntax.c  text -> settings      assign.c  settings -> members      resolve.c  across members
#pragma once

#include "base/report.h"
#include "deck/parse.h"
#include "deck/value.h"

#include <stdarg.h>

// The sections that a deck may repeat, as [[name]].
#define SPECIES_SECTION "particles.species"
#define HISTOGRAM_SECTION "output.histogram"

enum { MAX_VALUES = 4096, MAX_GIVEN_KEYS = 512, MAX_DRIFT = 1000000, MAX_TEMPERATURE = 1000000 };

typedef enum { MACH_IN_WALL_FRAME, MACH_IN_SHOCK_FRAME } MachFrame;

// The plasma in physicists' terms. The Deck keeps only the Entity keys that follow from them.
typedef struct {
  double mach_alfven, beta, sigma;
  MachFrame mach_frame;
} ShockTerms;

// A key that the user gave, or one that took its default.
typedef struct {
  char path[MAX_KEY];
  const Value *value;   // NULL if not given, or not readable
  const char *place;    // where it stands in the file's text, or NULL
  const char *override; // the --set argument that gave it, or NULL
  const void *member;   // where it went in the Deck or the terms, or NULL
  bool known;           // the table has it
  bool bad;             // already refused, so nothing may be concluded from it
} Setting;

typedef struct {
  const DeckSource *source;
  Deck *deck;
  ShockTerms terms;
  Messages *messages;
  bool failed;
  int species_count;                    // the highest species number given
  int histogram_count;                  // likewise
  int given_count, setting_count;       // the given settings come first
  Setting settings[2 * MAX_GIVEN_KEYS]; // half is kept for defaults
  Value values[MAX_VALUES];
} Reader;

// False if it gave up before the end of the text.
bool read_syntax(Reader *reader);
void assign_settings(Reader *reader);
void resolve_deck(Reader *reader);
void resolve_species(Reader *reader);
void resolve_shock_terms(Reader *reader);
void resolve_default_quantities(Reader *reader);
void resolve_time_step(Reader *reader);
void resolve_generator(Reader *reader);
void check_generator(Reader *reader);
void resolve_window(Reader *reader);
void resolve_histograms(Reader *reader);

bool starts_with(const char *text, const char *start);
// The number in "particles.species.2.mass"; 0 for a key of no species.
int species_number(const char *path);
int histogram_number(const char *path);
// The repeatable section that a path lies in or names, or NULL.
const char *repeated_section(const char *path);

// NULL if the key was not given.
Setting *setting_named(Reader *reader, const char *path);
// Every stored member has one, once the settings are assigned.
Setting *setting_of(Reader *reader, const void *member);
static inline bool setting_given(const Setting *setting) {
  return setting->place || setting->override;
}

// Counts from 1.
int line_at(const Reader *reader, const char *place);
bool messages_full(const Reader *reader);

// Records "FILE:LINE: KEY: text", less the parts that `about` lacks.
PRINTF_LIKE(4)
void tell(Reader *reader, Severity severity, const Setting *about, const char *format, ...);
void tell_list(Reader *reader, Severity severity, const Setting *about, const char *format,
               va_list arguments);

// For checks across keys: whether none of these members was refused, and how to refuse one.
#define SOUND(...) all_sound(reader, (const void *const[]){__VA_ARGS__, NULL})
bool all_sound(Reader *reader, const void *const *members);
bool given(Reader *reader, const void *member);
PRINTF_LIKE(3) void refuse(Reader *reader, const void *member, const char *format, ...);

// Appends to a string, cutting off what does not fit.
PRINTF_LIKE(3) void append(char *text, size_t capacity, const char *format, ...);
