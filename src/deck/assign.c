// Puts each setting, or its default, into its member of the Deck, and deals with the rest: keys
// that we lack, keys that we do not need and keys that nobody knows.
#include "deck/keys.h"
#include "deck/spelling.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

enum { MIN_SPECIES = 2, MAX_DEFAULT_VALUES = 8 };

typedef struct {
  Reader *reader;
  char unneeded[MAX_MESSAGE / 2]; // their paths, for one notice
} Assigner;

static const char *last_word(const char *path) {
  const char *dot = strrchr(path, '.');
  return dot ? dot + 1 : path;
}

// NULL if the key has no fixed default.
static const Value *scan_default(const Key *key, Value storage[MAX_DEFAULT_VALUES]) {
  return scan_value(&(Scanner){key->fallback, storage, storage + MAX_DEFAULT_VALUES, NULL});
}

static bool is_default(const Key *key, const Value *value) {
  Value storage[MAX_DEFAULT_VALUES];
  const Value *neutral = scan_default(key, storage);
  if (!neutral) return false;
  if (neutral->kind == VALUE_LIST) return value->kind == VALUE_LIST && value->count == 0;
  double number[2];
  if (value_to_real(neutral, &number[0]))
    return value_to_real(value, &number[1]) && number[0] == number[1];
  char text[2][MAX_NAME];
  return !value_to_text(neutral, text[0], MAX_NAME) && !value_to_text(value, text[1], MAX_NAME) &&
         !strcasecmp(text[0], text[1]);
}

static void report_lacking(Reader *reader, const Key *key, const Setting *setting) {
  char remedy[MAX_PHRASE] = "remove the key";
  if (*key->fallback) append(remedy, sizeof remedy, " or set it to %s", key->fallback);
  // The meaning is a noun phrase with a capital and a full stop.
  tell(reader, SEVERITY_ERROR, setting, "%c%.*s (%.*s) is not available in this version; %s",
       tolower(key->meaning[0]), (int)strlen(key->meaning) - 2, key->meaning + 1,
       SHOWN(setting->value), remedy);
}

static void list_unneeded(Assigner *assigner, const char *path) {
  // A species' key is listed once, without the species.
  if (species_number(path)) path = last_word(path);
  char entry[MAX_KEY + 2] = "";
  append(entry, sizeof entry, " %s,", path);
  if (!strstr(assigner->unneeded, entry))
    append(assigner->unneeded, sizeof assigner->unneeded, "%s", entry);
}

static void assign(Assigner *assigner, const Key *key, Setting *setting) {
  Reader *reader = assigner->reader;
  union {
    double real;
    int64_t integer;
    int choice;
    bool flag;
    char text[MAX_NAME];
  } discarded;
  void *member = key->size ? (char *)reader->deck + key->offset : NULL;
  if (key->use == KEY_TERM) member = (char *)&reader->terms + key->offset;
  setting->known = true;
  setting->member = member;
  // A missing species is reported once, not key by key.
  setting->bad |= species_number(key->path) > reader->species_count;
  if (setting->bad) return;

  Value storage[MAX_DEFAULT_VALUES];
  const Value *value = setting->value ? setting->value : scan_default(key, storage);
  const Assignment assignment = {reader, reader->deck, key, setting};
  if (!value && key->required) {
    tell(reader, SEVERITY_ERROR, setting, "missing; add it (%s). %s", key->type->name,
         key->meaning);
    setting->bad = true;
  } else if (value && key->type) {
    setting->bad = !key->type->read(&assignment, value, member ? member : &discarded);
  }

  if (setting->bad || !setting->value || key->use == KEY_STORED || key->use == KEY_TERM) return;
  if (key->use == KEY_UNNEEDED)
    list_unneeded(assigner, setting->path);
  else if (!is_default(key, setting->value))
    report_lacking(reader, key, setting);
}

// The key's setting under its present or its former name, or else a new one for its default.
static Setting *find_setting(Reader *reader, const Key *key) {
  Setting *setting = setting_named(reader, key->path);
  Setting *former = key->former ? setting_named(reader, key->former) : NULL;
  if (setting && former) {
    former->known = true;
    if (former->place && setting->place)
      tell(reader, SEVERITY_ERROR, former, "an older name of %s, which is also given; remove one",
           key->path);
    return former->override && !setting->override ? former : setting;
  }
  if (setting || former) return setting ? setting : former;
  setting = &reader->settings[reader->setting_count++];
  *setting = (Setting){0};
  append(setting->path, MAX_KEY, "%s", key->path);
  return setting;
}

static void assign_key(void *context, const Key *key) {
  Assigner *assigner = context;
  Reader *reader = assigner->reader;
  const size_t stem = strcspn(key->path, "*");
  if (!key->path[stem]) {
    assign(assigner, key, find_setting(reader, key));
    return;
  }
  for (int i = 0; i < reader->given_count; i++)
    if (!strncmp(reader->settings[i].path, key->path, stem))
      assign(assigner, key, &reader->settings[i]);
}

// The known key with a last word like this one's. Its section may differ.
static const char *nearest_key(const Reader *reader, const char *path) {
  const char *nearest = NULL;
  int fewest = INT_MAX;
  for (int i = 0; i < reader->setting_count; i++) {
    const char *known = reader->settings[i].path;
    if (!reader->settings[i].known || !resembles(last_word(path), last_word(known))) continue;
    const int slips = edit_distance(last_word(path), last_word(known)) + edit_distance(path, known);
    if (slips >= fewest) continue;
    fewest = slips;
    nearest = known;
  }
  return nearest;
}

// Keys of a generator or a species that was itself refused are not held against the deck again.
static bool is_excused(const Reader *reader, const char *path) {
  return species_number(path) > MAX_SPECIES || histogram_number(path) > MAX_HISTOGRAMS ||
         (!reader->deck->problem && starts_with(path, "setup."));
}

static void report_unknown(Reader *reader) {
  for (int i = 0; i < reader->given_count && !messages_full(reader); i++) {
    const Setting *setting = &reader->settings[i];
    if (setting->known || is_excused(reader, setting->path)) continue;
    const char *nearest = nearest_key(reader, setting->path);
    if (nearest)
      tell(reader, SEVERITY_ERROR, setting, "unknown key; did you mean %s?", nearest);
    else
      tell(reader, SEVERITY_ERROR, setting, "unknown key; foreshock --keys lists them all");
  }
}

static void count_species(Reader *reader) {
  const int count = reader->species_count;
  reader->deck->species_count = count < MIN_SPECIES   ? MIN_SPECIES
                                : count > MAX_SPECIES ? MAX_SPECIES
                                                      : count;
  if (count == reader->deck->species_count) return;
  Setting about = {.path = SPECIES_SECTION};
  for (int i = reader->given_count - 1; i >= 0; i--) {
    const Setting *setting = &reader->settings[i];
    if (species_number(setting->path) <= MAX_SPECIES) continue;
    about.place = setting->place;
    about.override = setting->override;
  }
  tell(reader, SEVERITY_ERROR, &about,
       "a deck needs %d to %d species, not %d; give each a [[" SPECIES_SECTION "]] section",
       MIN_SPECIES, MAX_SPECIES, count);
}

static void count_histograms(Reader *reader) {
  const int count = reader->histogram_count;
  reader->deck->histograms.count = count < MAX_HISTOGRAMS ? count : MAX_HISTOGRAMS;
  if (count > MAX_HISTOGRAMS)
    tell(reader, SEVERITY_ERROR, &(Setting){.path = HISTOGRAM_SECTION},
         "a deck may have at most %d histograms of its own, not %d", MAX_HISTOGRAMS, count);
}

void assign_settings(Reader *reader) {
  Assigner assigner = {.reader = reader};
  reader->setting_count = reader->given_count;
  count_species(reader);
  count_histograms(reader);
  keys_visit(reader->deck, assign_key, &assigner);
  report_unknown(reader);
  if (*assigner.unneeded)
    tell(reader, SEVERITY_NOTICE, &(Setting){0}, "not needed here, and ignored:%.*s",
         (int)strlen(assigner.unneeded) - 1, assigner.unneeded);
}
