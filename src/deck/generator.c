// What a generator's hooks mean for the deck, and whether the deck can serve them.
#include "deck/reader.h"
#include "grid/front.h"

static const double LARGEST_DENSITY_BOUND = 1e4;

static void check_varying_field(Reader *reader, const Deck *deck) {
  bool periodic_sides = true;
  for (int a = 1; a < deck->dim; a++)
    periodic_sides &= deck->field_boundary[a][0] == FIELD_PERIODIC;
  if (!deck->problem->injector)
    refuse(reader, deck->pgen,
           "\"%s\" defines upstream_field_at, which needs .injector = true; without one, define "
           "initial_field instead",
           deck->pgen);
  else if (!periodic_sides)
    refuse(reader, deck->field_boundary,
           "the upstream field of \"%s\" varies, so every axis but x must be periodic", deck->pgen);
  else if (!deck_layer_can_move(deck))
    refuse(reader, deck->pgen,
           "the upstream field of \"%s\" varies, which needs a stencil that widens all derivatives "
           "alike, such as Yee's or the preset's",
           deck->pgen);
  else if (deck->match_cells[0][1] < 2 || front_last_edge(deck) < deck->match_cells[0][0] + 2)
    refuse(reader, deck->resolution,
           "the upstream field of \"%s\" varies, which needs 2 cells of plasma, %d of vacuum and a "
           "matching layer of 2 or more; lengthen the box or the layer",
           deck->pgen, front_gap(deck));
}

void resolve_generator(Reader *reader) {
  Deck *deck = reader->deck;
  deck->generator = (GeneratorTraits){.density_bound = 1};
  if (reader->failed) return; // a hook may count on the ranges of its keys
  const GeneratorTraits traits = generator_traits(deck);
  if (!(traits.density_bound > 0 && traits.density_bound <= LARGEST_DENSITY_BOUND)) {
    refuse(reader, deck->pgen,
           "the density_bound of \"%s\" is %g with these keys; it must be above 0 and at most %g",
           deck->pgen, traits.density_bound, LARGEST_DENSITY_BOUND);
    return;
  }
  deck->generator = traits;
}

void check_generator(Reader *reader) {
  if (!reader->failed && reader->deck->generator.field_varies)
    check_varying_field(reader, reader->deck);
}
