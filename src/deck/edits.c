#include "deck/edits.h"

#include "deck/keys.h"

#include <string.h>

enum { MAX_VALUE_TEXT = 8192 };

// Lengths that differ by less than this share are the same, rounded in another way.
static const double ROUNDING = 1e-9;

typedef struct {
  const Deck *deck, *saved;
  int refused;
} Comparison;

void deck_parse_saved(Deck *deck, const char *name, const char *text) {
  static const char *const any_ranks[] = {"simulation.domain.decomposition=[-1, -1, -1]"};
  static Messages messages;
  // The first reading is for the decomposition as saved, which need not fit one rank.
  int64_t decomposition[3];
  deck_parse(deck, &(DeckSource){name, text, strlen(text), NULL, 0, 1, true}, &messages);
  memcpy(decomposition, deck->decomposition, sizeof decomposition);
  if (!deck_parse(deck, &(DeckSource){name, text, strlen(text), any_ranks, 1, 1, true}, &messages))
    fail_together(STATUS_BAD_INPUT,
                  deck->problem
                      ? "this build cannot continue the saved run; use the one that began it (%s)"
                      : "cannot continue the saved run: %s",
                  messages.item[0].text);
  memcpy(deck->decomposition, decomposition, sizeof decomposition);
}

static void print_value(const Deck *deck, const Key *key, char text[MAX_VALUE_TEXT]) {
  FILE *file = fmemopen(text, MAX_VALUE_TEXT, "w");
  if (!file) fail_alone("no memory is left to compare the decks; use more ranks");
  key->type->write(&(Member){file, deck, key, (const char *)deck + key->offset});
  fclose(file);
}

// Returns whether the key's value differs, as deck.txt would show it.
static bool differs(const Comparison *comparison, const Key *key, char now[MAX_VALUE_TEXT],
                    char before[MAX_VALUE_TEXT]) {
  if (!key->size) return false;
  print_value(comparison->deck, key, now);
  print_value(comparison->saved, key, before);
  return strcmp(now, before) != 0;
}

static bool nearly_equal(double first, double second) {
  return fabs(first - second) <= ROUNDING * fabs(second);
}

// More cells of the same size at the far end of x, where there is nothing but upstream field.
static bool only_lengthens(const Deck *deck, const Deck *saved) {
  bool same = saved->problem->injector && deck_layer_can_move(saved) && deck->dim == saved->dim &&
              deck_is_longer(deck, saved) && nearly_equal(deck->dx, saved->dx) &&
              deck->extent[0][0] == saved->extent[0][0];
  for (int a = 1; a < deck->dim; a++)
    same = same && deck->resolution[a] == saved->resolution[a] &&
           deck->extent[a][0] == saved->extent[a][0] && deck->extent[a][1] == saved->extent[a][1];
  return same;
}

static bool is_safe(const Deck *deck, const Deck *saved, const Key *key) {
  switch (key->edit) {
  case EDIT_FREELY:
    return true;
  case EDIT_TO_LENGTHEN:
    return only_lengthens(deck, saved);
  case EDIT_SAME_CELLS:
    return memcmp(deck->match_cells, saved->match_cells, sizeof deck->match_cells) == 0;
  case EDIT_WITH_LENGTH:
    return nearly_equal(deck->filling_fraction * (double)deck->resolution[0],
                        saved->filling_fraction * (double)saved->resolution[0]);
  default:
    return false;
  }
}

static void refuse_unsafe(void *context, const Key *key) {
  Comparison *comparison = context;
  char now[MAX_VALUE_TEXT], before[MAX_VALUE_TEXT];
  // Another generator's keys stand for other things.
  if (starts_with(key->path, "setup.") && comparison->deck->problem != comparison->saved->problem)
    return;
  if (!differs(comparison, key, now, before) || is_safe(comparison->deck, comparison->saved, key))
    return;
  report_error("%s is %s, but the run was saved with %s%s", key->path, now, before,
               key->edit == EDIT_TO_LENGTHEN
                   ? "; a box with an injector, and a stencil that lets its layer move, may only "
                     "gain cells of the same size at the far end of x"
                   : "");
  comparison->refused++;
}

// The default thickness of a matching layer goes by the length of a short box.
static void keep_default_layers(Deck *deck, const Deck *saved) {
  if (!deck->default_layers || deck->dim != saved->dim) return;
  for (int side = 0; side < 2; side++) {
    if (saved->match_cells[0][side] == 0 ||
        deck->match_cells[0][side] <= saved->match_cells[0][side])
      continue;
    deck->match_ds[0][side] = saved->match_ds[0][side];
    deck->match_cells[0][side] = saved->match_cells[0][side];
    notice("the matching layer along x keeps the thickness it was saved with, %g",
           saved->match_ds[0][side]);
  }
}

void deck_admit_edits(Deck *deck, const Deck *saved) {
  Comparison comparison = {deck, saved, 0};
  keep_default_layers(deck, saved);
  keys_visit(deck, refuse_unsafe, &comparison);
  if (comparison.refused > 0)
    fail_together(STATUS_BAD_INPUT, "a restart cannot change the physics. Undo the edits above, or "
                                    "start a new run with another --output");
}

static void report_edit(void *context, const Key *key) {
  char now[MAX_VALUE_TEXT], before[MAX_VALUE_TEXT];
  const Comparison *comparison = context;
  if (histogram_number(key->path) > comparison->saved->histograms.count) return;
  if (differs(context, key, now, before)) notice("%s is now %s; it was %s", key->path, now, before);
}

void deck_report_edits(const Deck *deck, const Deck *saved) {
  keys_visit(deck, report_edit, &(Comparison){deck, saved, 0});
  for (int k = saved->histograms.count; k < deck->histograms.count; k++)
    notice("the histogram %s is new", deck->histograms.item[k].name);
  for (int k = deck->histograms.count; k < saved->histograms.count; k++)
    notice("the histogram %s is no longer written", saved->histograms.item[k].name);
}
