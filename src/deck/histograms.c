// The [[output.histogram]] sections: the types of their lists, and checks across their keys.
#include "deck/keys.h"

#include <ctype.h>
#include <string.h>

const char *const variable_names[] = {
    "x",      "y",          "z",      "ux",           "uy",          "uz", "u",
    "energy", "u_parallel", "u_perp", "pitch_cosine", "pitch_angle", NULL};

enum { DEFAULT_BINS = 128 };

static int index_of(const Key *key) { return histogram_number(key->path) - 1; }

// Lists with an entry for each axis of the histogram.

static bool read_name(const Assignment *assignment, const Value *value, void *member) {
  return read_choice(assignment, value, assignment->key->choices, member);
}

static bool read_list(const Assignment *assignment, const Value *value, ReadValue *read,
                      void *member) {
  const int count = assignment->deck->histograms.item[index_of(assignment->key)].axis_count;
  if (value->kind != VALUE_LIST || value->count != count)
    return count == 0 || // the axes were refused
           reject(assignment, value, "expected a list of %d, one for each axis, not %.*s", count,
                  SHOWN(value));
  return read_items(assignment, value, read, member, assignment->key->size / 2);
}

static void write_list(const Member *member, void (*write)(const Member *)) {
  Member axis = *member;
  for (int a = 0; a < member->deck->histograms.item[index_of(member->key)].axis_count; a++) {
    fputs(a == 0 ? "[" : ", ", member->file);
    axis.data = (const char *)member->data + (size_t)a * member->key->size / 2;
    write(&axis);
  }
  fputc(']', member->file);
}

static bool read_variables(const Assignment *assignment, const Value *value, void *member) {
  if (value->kind != VALUE_LIST || value->count < 1 || value->count > 2)
    return reject(assignment, value, "expected one or two names, as in [\"x\", \"ux\"], not %.*s",
                  SHOWN(value));
  assignment->deck->histograms.item[index_of(assignment->key)].axis_count = value->count;
  return read_list(assignment, value, read_name, member);
}

static bool read_scales(const Assignment *assignment, const Value *value, void *member) {
  return read_list(assignment, value, read_name, member);
}

static bool read_bins(const Assignment *assignment, const Value *value, void *member) {
  return read_list(assignment, value, read_integer, member);
}

// An empty list leaves both ends at 0.
static bool read_optional_span(const Assignment *assignment, const Value *value, void *member) {
  return (value->kind == VALUE_LIST && value->count == 0) || read_span(assignment, value, member);
}

static bool is_given(const double span[2]) { return span[0] < span[1]; }

static void write_optional_span(const Member *member) {
  if (is_given(member->data))
    write_pair(member);
  else
    fputs("[]", member->file);
}

static bool read_ranges(const Assignment *assignment, const Value *value, void *member) {
  if (value->first && value->first->kind != VALUE_LIST)
    return reject(assignment, value,
                  "each axis needs brackets of its own, as in [[], [-2.0, 2.0]]");
  return read_list(assignment, value, read_optional_span, member);
}

static void write_names(const Member *member) { write_list(member, choice_type.write); }
static void write_bins(const Member *member) { write_list(member, integer_type.write); }
static void write_ranges(const Member *member) { write_list(member, write_optional_span); }

const Type variables_type = {"list of one or two names", read_variables, write_names};
const Type scales_type = {"list of names", read_scales, write_names};
const Type bins_type = {"list of whole numbers", read_bins, write_bins};
const Type ranges_type = {"list of [low, high]", read_ranges, write_ranges};
const Type window_type = {"[low, high]", read_optional_span, write_optional_span};

// Checks across keys.

static void resolve_place_axis(Reader *reader, HistogramDeck *histogram, int a) {
  const Deck *deck = reader->deck;
  const Variable variable = histogram->variable[a];
  double *range = histogram->range[a];
  if ((int)variable >= deck->dim)
    refuse(reader, histogram->variable, "a %dD run has no %s", deck->dim, variable_names[variable]);
  else if (variable == VARIABLE_X && a > 0)
    refuse(reader, histogram->variable, "x must be the first axis; swap the two");
  else if (histogram->scale[a] != SCALE_LINEAR)
    refuse(reader, histogram->scale, "the bins of %s must be \"linear\"", variable_names[variable]);
  else if (variable == VARIABLE_X && is_given(range))
    refuse(reader, histogram->range, "x spans the window; set that, and leave [] here");
  else if (variable != VARIABLE_X && !is_given(range))
    memcpy(range, deck->extent[variable], sizeof histogram->range[a]);
}

static void resolve_momentum_axis(Reader *reader, HistogramDeck *histogram, int a) {
  const Variable variable = histogram->variable[a];
  const Scale scale = histogram->scale[a];
  const char *name = variable_names[variable];
  const bool angle = variable == VARIABLE_PITCH_ANGLE, cosine = variable == VARIABLE_PITCH_COSINE;
  double *range = histogram->range[a];
  if (!is_given(range) && (angle || cosine))
    range[0] = cosine ? -1 : 0, range[1] = cosine ? 1 : 180;
  if (!is_given(range))
    refuse(reader, histogram->range,
           "missing for %s; give each axis [low, high], or [] for a place", name);
  else if (scale == SCALE_LOG && range[0] <= 0)
    refuse(reader, histogram->range,
           "logarithmic bins of %s must start above 0; raise the range, or use \"signed_log\"",
           name);
  else if (variable_is_magnitude(variable) && range[0] < 0)
    refuse(reader, histogram->range, "%s is never negative; start its range at 0 or above", name);
  else if (angle && range[1] > 180)
    refuse(reader, histogram->range, "a pitch angle is at most 180 degrees");
  if (scale == SCALE_SIGNED_LOG && histogram->linear_width == 0)
    histogram->linear_width = fmax(-range[0], range[1]) / 100;
}

static bool is_name_taken(const Deck *deck, const HistogramDeck *histogram) {
  static const char *const defaults[] = {"x_ux", "x_uy", "x_uz", "x_ux_log", "x_energy"};
  for (size_t k = 0; k < sizeof defaults / sizeof *defaults; k++)
    if (!strcmp(histogram->name, defaults[k])) return true;
  for (const HistogramDeck *other = deck->histograms.item; other < histogram; other++)
    if (!strcmp(histogram->name, other->name)) return true;
  return false;
}

static void resolve_name(Reader *reader, HistogramDeck *histogram) {
  char *name = histogram->name;
  if (!*name)
    for (int a = 0; a < histogram->axis_count; a++)
      append(name, sizeof histogram->name, a ? "_%s" : "%s",
             variable_names[histogram->variable[a]]);
  bool plain = true;
  for (const char *c = name; *c; c++) plain &= isalnum((unsigned char)*c) || *c == '_';
  if (!plain)
    refuse(reader, name, "\"%s\" cannot name a mesh; use only letters, digits and _", name);
  else if (is_name_taken(reader->deck, histogram))
    refuse(reader, name, "another histogram is called \"%s\"; give this one a name of its own",
           name);
}

static void check_window(Reader *reader, const HistogramDeck *histogram) {
  const Deck *deck = reader->deck;
  const double *window = histogram->window, *box = deck->extent[0];
  const char *no_shock = "there is no shock to follow without an injector, a drift and a "
                         "reflecting wall; remove the key";
  if (histogram->follow_shock && !deck_drives_shock(deck))
    refuse(reader, &histogram->follow_shock, "%s", no_shock);
  else if (histogram->frame == FRAME_SHOCK && !deck_drives_shock(deck))
    refuse(reader, &histogram->frame, "%s", no_shock);
  else if (histogram->follow_shock && !is_given(window))
    refuse(reader, window, "missing; to follow the shock, give [low, high] from its front");
  else if (is_given(window) && window[1] - window[0] < 1e-3 * deck->dx)
    refuse(reader, window, "is far thinner than a cell, which is %g long; widen it", deck->dx);
  else if (is_given(window) && !histogram->follow_shock &&
           (window[1] <= box[0] || window[0] >= box[1]))
    refuse(reader, window, "misses the box, which runs from %g to %g", box[0], box[1]);
}

static void resolve_histogram(Reader *reader, HistogramDeck *histogram) {
  const Deck *deck = reader->deck;
  if (!SOUND(histogram->variable, histogram->scale, histogram->bins, histogram->range,
             histogram->name, deck->resolution))
    return;
  for (int a = 0; a < histogram->axis_count; a++) {
    if (histogram->bins[a] == 0) histogram->bins[a] = DEFAULT_BINS;
    if (histogram->variable[a] <= VARIABLE_Z)
      resolve_place_axis(reader, histogram, a);
    else
      resolve_momentum_axis(reader, histogram, a);
  }
  if (histogram->axis_count == 2 && histogram->variable[0] == histogram->variable[1])
    refuse(reader, histogram->variable, "the two axes must differ");
  resolve_name(reader, histogram);
  if (deck->problem && SOUND(histogram->window, deck->extent, deck->particle_boundary))
    check_window(reader, histogram);
}

void resolve_histograms(Reader *reader) {
  Deck *deck = reader->deck;
  for (int k = 0; k < deck->histograms.count; k++)
    resolve_histogram(reader, &deck->histograms.item[k]);
  if (deck->histograms.count > 0 && !deck->phase_space.enable)
    tell(reader, SEVERITY_NOTICE, &(Setting){.path = HISTOGRAM_SECTION},
         "not written, since the phase-space series is switched off");
}
