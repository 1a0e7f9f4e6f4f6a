// The names of output quantities: a stem, its indices, then species, as in "T0i_1_2".
#include "deck/keys.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef enum { IN_FIELDS = 1, IN_STATS = 2, IN_BOTH = IN_FIELDS | IN_STATS } Listing;

typedef struct {
  const char *name;
  QuantityKind kind;
  Listing listing;
  int index_count;
} Stem;

static const Stem stems[] = {
    {"E", QUANTITY_E, IN_FIELDS, 0},
    {"B", QUANTITY_B, IN_FIELDS, 0},
    {"J", QUANTITY_J, IN_FIELDS, 0},
    {"divE", QUANTITY_DIV_E, IN_FIELDS, 0},
    {"E^2", QUANTITY_E_SQUARED, IN_STATS, 0},
    {"B^2", QUANTITY_B_SQUARED, IN_STATS, 0},
    {"ExB_", QUANTITY_E_CROSS_B, IN_STATS, 1},
    {"N", QUANTITY_N, IN_BOTH, 0},
    {"Nppc", QUANTITY_COUNT, IN_FIELDS, 0},
    {"Npart", QUANTITY_COUNT, IN_STATS, 0},
    {"Rho", QUANTITY_RHO, IN_BOTH, 0},
    {"Charge", QUANTITY_CHARGE, IN_BOTH, 0},
    {"T", QUANTITY_T, IN_BOTH, 2},
    {"V", QUANTITY_V, IN_FIELDS, 1},
    {"Tpar", QUANTITY_T_PARALLEL, IN_FIELDS, 0},
    {"Tperp", QUANTITY_T_PERP, IN_FIELDS, 0},
};

enum { EVERY_AXIS = 4, NO_INDEX = -1 };

// A name taken apart.
typedef struct {
  const Stem *stem;
  char letter[2];     // of each index, as written
  int index[2];       // 0 to 3, or EVERY_AXIS
  const char *suffix; // empty, or the species
} Name;

static int index_of(char letter) {
  static const char letters[] = "0123itxyzj";
  const char *found = letter ? strchr(letters, letter) : NULL;
  return found ? (int)(found - letters) % 5 : NO_INDEX;
}

static bool match_stem(const char *text, const Stem *stem, Name *name) {
  // A vector's stem alone means all its components.
  const bool vector = stem->index_count == 1;
  const size_t length = strcspn(stem->name, "_");
  if (strncasecmp(text, stem->name, length) != 0) return false;
  text += length;
  if (stem->name[length] && *text && *text++ != '_') return false;
  *name = (Name){.stem = stem};
  for (int i = 0; i < stem->index_count; i++) {
    name->letter[i] = (char)(vector && strchr("_", *text) ? 'i' : tolower((unsigned char)*text++));
    name->index[i] = index_of(name->letter[i]);
    if (name->index[i] < (vector ? 1 : 0)) return false;
  }
  name->suffix = text;
  const bool moment = stem->kind >= QUANTITY_N;
  return !*text || (moment && *text == '_');
}

static bool read_suffix(const Assignment *assignment, const Value *value, const char *suffix,
                        unsigned *species) {
  *species = *suffix ? 0 : all_species(assignment->deck);
  while (*suffix) {
    if (suffix[0] != '_' || !isdigit((unsigned char)suffix[1]))
      return reject(assignment, value,
                    "species go by number, as in \"N_1\" or \"Rho_1_2\", not %.*s", SHOWN(value));
    char *end;
    if (!add_species(assignment, value, strtoll(suffix + 1, &end, 10), species)) return false;
    suffix = end;
  }
  return true;
}

// False if the list is full. A repeated name is dropped.
static bool add_component(Quantities *list, const Name *name, Quantity quantity) {
  append(quantity.name, sizeof quantity.name, "%s", name->stem->name);
  for (int i = 0; i < name->stem->index_count; i++)
    append(quantity.name, sizeof quantity.name, "%c",
           name->index[i] == EVERY_AXIS ? '0' + quantity.index[i] : name->letter[i]);
  for (int species = 0; *name->suffix && species < MAX_SPECIES; species++)
    if (quantity.species >> species & 1)
      append(quantity.name, sizeof quantity.name, "_%d", species + 1);

  for (int i = 0; i < list->count; i++)
    if (!strcmp(list->item[i].name, quantity.name)) return true;
  if (list->count == MAX_QUANTITIES) return false;
  list->item[list->count++] = quantity;
  return true;
}

static bool covers(int index, int component) {
  return index == EVERY_AXIS ? component > 0 : component == index;
}

static bool add_components(Quantities *list, const Name *name, unsigned species) {
  const bool symmetric = name->index[0] == EVERY_AXIS && name->index[1] == EVERY_AXIS;
  for (int a = 0; a < 4; a++)
    for (int b = symmetric ? a : 0; b < 4; b++)
      if (covers(name->index[0], a) && covers(name->index[1], b) &&
          !add_component(list, name, (Quantity){"", name->stem->kind, {a, b}, species}))
        return false;
  return true;
}

static bool read_quantity(const Assignment *assignment, const Value *value, Listing listing,
                          Quantities *list) {
  char text[MAX_NAME];
  if (!read_text(assignment, value, text, sizeof text)) return false;
  for (size_t i = 0; i < sizeof stems / sizeof *stems; i++) {
    Name name;
    unsigned species;
    if (!(stems[i].listing & listing) || !match_stem(text, &stems[i], &name)) continue;
    return read_suffix(assignment, value, name.suffix, &species) &&
           (add_components(list, &name, species) ||
            reject(assignment, value, "the list may expand to at most %d components",
                   MAX_QUANTITIES));
  }
  return reject(
      assignment, value,
      "\"%s\" is not available here; use %s, N, Rho, Charge, T00, T0i, Tij or a component "
      "such as Txy, and a suffix such as N_1 for one species",
      text, listing == IN_FIELDS ? "E, B, J, divE, V, Tpar, Tperp, Nppc" : "B^2, E^2, ExB, Npart");
}

static bool read_quantities(const Assignment *assignment, const Value *value, Listing listing,
                            Quantities *list) {
  if (value->kind != VALUE_LIST)
    return reject(assignment, value, "expected a list, such as [\"N_1\", \"T00\"], not %.*s",
                  SHOWN(value));
  bool good = true;
  for (const Value *item = value->first; item; item = item->next)
    good &= read_quantity(assignment, item, listing, list);
  return good;
}

static bool read_for_fields(const Assignment *assignment, const Value *value, void *member) {
  return read_quantities(assignment, value, IN_FIELDS, member);
}

static bool read_for_stats(const Assignment *assignment, const Value *value, void *member) {
  return read_quantities(assignment, value, IN_STATS, member);
}

// A default list names the first two species; what it has for the second, the others get too.
static void extend_default(Reader *reader, Quantities *list) {
  const int listed = given(reader, list) ? 0 : list->count;
  for (int s = 2; s < reader->deck->species_count; s++)
    for (int i = 0; i < listed; i++) {
      Quantity quantity = list->item[i];
      if (quantity.species != 1U << 1) continue;
      quantity.species = 1U << s;
      quantity.name[strlen(quantity.name) - 1] = (char)('1' + s);
      list->item[list->count++] = quantity;
    }
}

void resolve_default_quantities(Reader *reader) {
  extend_default(reader, &reader->deck->fields.quantities);
  extend_default(reader, &reader->deck->profiles.quantities);
}

static void write_quantities(const Member *member) {
  const Quantities *list = member->data;
  fputc('[', member->file);
  for (int i = 0; i < list->count; i++)
    fprintf(member->file, "%s\"%s\"", i ? ", " : "", list->item[i].name);
  fputc(']', member->file);
}

const Type field_quantities_type = {"list of names", read_for_fields, write_quantities};
const Type stats_quantities_type = {"list of names", read_for_stats, write_quantities};
