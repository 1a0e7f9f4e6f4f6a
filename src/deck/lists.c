// The types of keys that take lists, most of them with an entry for each axis.
#include "deck/keys.h"

#include <inttypes.h>
#include <strings.h>

static bool check_list(const Assignment *assignment, const Value *value, int fewest, int most,
                       const char *wanted) {
  return (value->kind == VALUE_LIST && value->count >= fewest && value->count <= most) ||
         reject(assignment, value, "expected %s, not %.*s", wanted, SHOWN(value));
}

// Reads every item, so that each wrong one is reported.
bool read_items(const Assignment *assignment, const Value *list, ReadValue *read, void *items,
                size_t item_size) {
  bool good = true;
  char *member = items;
  for (const Value *item = list->first; item; item = item->next) {
    good &= read(assignment, item, member);
    member += item_size;
  }
  return good;
}

// Whether the number of entries suits the dimension is for resolve.c to say.
static bool read_axes(const Assignment *assignment, const Value *value, ReadValue *read_axis,
                      void *member, const char *example) {
  char wanted[MAX_PHRASE] = "";
  append(wanted, sizeof wanted, "a list with an entry for each of 1 to 3 axes, such as %s",
         example);
  return check_list(assignment, value, 1, 3, wanted) &&
         read_items(assignment, value, read_axis, member, assignment->key->size / 3);
}

static void write_axes(const Member *member, void (*write_axis)(const Member *)) {
  Member axis = *member;
  for (int i = 0; i < member->deck->dim; i++) {
    fputs(i == 0 ? "[" : ", ", member->file);
    axis.data = (const char *)member->data + (size_t)i * member->key->size / 3;
    write_axis(&axis);
  }
  fputc(']', member->file);
}

// A count for each axis.

static bool read_resolution(const Assignment *assignment, const Value *value, void *member) {
  if (value->kind == VALUE_LIST && value->count <= 3) assignment->deck->dim = value->count;
  return read_axes(assignment, value, read_integer, member, "[2048, 128]");
}

static bool read_axis_ranks(const Assignment *assignment, const Value *value, void *member) {
  const int64_t *ranks = member;
  return read_integer(assignment, value, member) &&
         (*ranks >= 1 || *ranks == -1 ||
          reject(assignment, value, "must be at least 1, or -1 for automatic, not %.*s",
                 SHOWN(value)));
}

static bool read_decomposition(const Assignment *assignment, const Value *value, void *member) {
  return read_axes(assignment, value, read_axis_ranks, member, "[-1, 2]");
}

static bool read_downsampling(const Assignment *assignment, const Value *value, void *member) {
  if (value->kind == VALUE_LIST)
    return read_axes(assignment, value, read_integer, member, "[4, 2]");
  int64_t *factor = member;
  const bool good = read_integer(assignment, value, factor);
  factor[1] = factor[2] = factor[0];
  return good;
}

static void write_counts(const Member *member) { write_axes(member, integer_type.write); }

// Pairs of numbers.

bool read_span(const Assignment *assignment, const Value *value, void *member) {
  const double *end = member;
  return check_list(assignment, value, 2, 2, "[low, high], with points for decimals") &&
         read_items(assignment, value, read_real, member, sizeof *end) &&
         (end[0] < end[1] ||
          reject(assignment, value, "the low end must come first in %.*s", SHOWN(value)));
}

void write_pair(const Member *member) {
  const double *pair = member->data;
  for (int i = 0; i < 2; i++) {
    fputs(i == 0 ? "[" : ", ", member->file);
    write_real(member->file, pair[i]);
  }
  fputc(']', member->file);
}

static void write_pairs(const Member *member) { write_axes(member, write_pair); }

static bool read_extent(const Assignment *assignment, const Value *value, void *member) {
  if (value->first && value->first->kind != VALUE_LIST)
    return reject(assignment, value, "each axis needs brackets of its own, as in [[0.0, 512.0]]");
  return read_axes(assignment, value, read_span, member, "[[0.0, 512.0], [0.0, 32.0]]");
}

static bool read_momentum_range(const Assignment *assignment, const Value *value, void *member) {
  if (value->kind == VALUE_LIST && value->count == 0) return true;
  assignment->deck->phase_space.fixed_range = true;
  return read_span(assignment, value, member);
}

static void write_momentum_range(const Member *member) {
  if (member->deck->phase_space.fixed_range)
    write_pair(member);
  else
    fputs("[]", member->file);
}

// Matching layers. A side that stays 0 takes the default.

static bool read_axis_layers(const Assignment *assignment, const Value *value, void *member) {
  double *thickness = member;
  const bool good = check_list(assignment, value, 0, 2, "[low side, high side], [both] or []") &&
                    read_items(assignment, value, read_real, thickness, sizeof *thickness);
  if (value->count == 1) thickness[1] = thickness[0];
  return good;
}

static bool read_layers(const Assignment *assignment, const Value *value, void *member) {
  if (value->kind == VALUE_LIST)
    return read_axes(assignment, value, read_axis_layers, member, "[[2.0, 8.0], []]");
  double(*thickness)[2] = member, all;
  if (!read_real(assignment, value, &all)) return false;
  for (int axis = 0; axis < 3; axis++) thickness[axis][0] = thickness[axis][1] = all;
  return all > 0 || reject(assignment, value, "must be above 0; remove the key for the default");
}

// Boundaries.

static bool read_particle_side(const Assignment *assignment, const Value *value, void *member) {
  return read_choice(assignment, value, assignment->key->choices, member);
}

static bool read_field_side(const Assignment *assignment, const Value *value, void *member) {
  char word[MAX_NAME];
  if (!read_text(assignment, value, word, sizeof word)) return false;
  if (!strcasecmp(word, "FIXED") || !strcasecmp(word, "ABSORB"))
    return reject(assignment, value,
                  "\"%s\" is from older versions of Entity, where its meaning varied; use "
                  "\"CONDUCTOR\" for the reflecting wall and \"MATCH\" for an open side",
                  word);
  return read_choice(assignment, value, assignment->key->choices, member);
}

static bool read_sides(const Assignment *assignment, const Value *value, ReadValue *read_side,
                       int side[2]) {
  _Static_assert(FIELD_PERIODIC == 0 && PARTICLE_PERIODIC == 0, "0 is periodic in both enums");
  if (!check_list(assignment, value, 1, 2, "each axis as [\"LOW\", \"HIGH\"] or [\"BOTH\"]") ||
      !read_items(assignment, value, read_side, side, sizeof *side))
    return false;
  if (value->count == 1) side[1] = side[0];
  return (side[0] == 0) == (side[1] == 0) ||
         reject(assignment, value, "an axis is periodic on both sides or on neither, unlike %.*s",
                SHOWN(value));
}

static bool read_field_sides(const Assignment *assignment, const Value *value, void *member) {
  return read_sides(assignment, value, read_field_side, member);
}

static bool read_particle_sides(const Assignment *assignment, const Value *value, void *member) {
  return read_sides(assignment, value, read_particle_side, member);
}

static bool read_field_boundary(const Assignment *assignment, const Value *value, void *member) {
  return read_axes(assignment, value, read_field_sides, member,
                   "[[\"CONDUCTOR\", \"MATCH\"], [\"PERIODIC\"]]");
}

static bool read_particle_boundary(const Assignment *assignment, const Value *value, void *member) {
  return read_axes(assignment, value, read_particle_sides, member,
                   "[[\"REFLECT\", \"ABSORB\"], [\"PERIODIC\"]]");
}

static void write_sides(const Member *member) {
  const int *side = member->data;
  const char *const *names = member->key->choices;
  fprintf(member->file, "[\"%s\"", names[side[0]]);
  if (side[1] != side[0]) fprintf(member->file, ", \"%s\"", names[side[1]]);
  fputc(']', member->file);
}

static void write_boundary(const Member *member) { write_axes(member, write_sides); }

// Sets of species.

bool add_species(const Assignment *assignment, const Value *value, int64_t number, unsigned *set) {
  const int count = assignment->deck->species_count;
  if (number < 1 || number > count)
    return reject(assignment, value, "there is no species %" PRId64 "; they count from 1 to %d",
                  number, count);
  *set |= 1U << (number - 1);
  return true;
}

static bool read_species_set(const Assignment *assignment, const Value *value, void *member) {
  unsigned *set = member;
  if (!check_list(assignment, value, 0, MAX_VALUES, "a list of numbers, such as [1, 2]"))
    return false;
  if (value->count == 0) *set = all_species(assignment->deck);
  bool good = true;
  for (const Value *item = value->first; item; item = item->next) {
    int64_t number;
    good &= read_integer(assignment, item, &number) && add_species(assignment, item, number, set);
  }
  return good;
}

static void write_species_set(const Member *member) {
  const unsigned set = *(const unsigned *)member->data;
  for (int species = 0, written = 0; species < MAX_SPECIES; species++)
    if (set >> species & 1) fprintf(member->file, "%s%d", written++ ? ", " : "[", species + 1);
  fputc(']', member->file);
}

const Type resolution_type = {"list of whole numbers", read_resolution, write_counts};
const Type decomposition_type = {"list of whole numbers", read_decomposition, write_counts};
const Type downsampling_type = {"whole number, or a list of them", read_downsampling, write_counts};
const Type extent_type = {"list of [low, high]", read_extent, write_pairs};
const Type momentum_range_type = {"[low, high]", read_momentum_range, write_momentum_range};
const Type layers_type = {"number, or a list of [low, high]", read_layers, write_pairs};
const Type field_boundary_type = {"list of lists of names", read_field_boundary, write_boundary};
const Type particle_boundary_type = {"list of lists of names", read_particle_boundary,
                                     write_boundary};
const Type species_set_type = {"list of whole numbers", read_species_set, write_species_set};
