// libFuzzer target for the deck reader; tests/fuzz/run builds and starts it.
// Beyond not crashing: a refusal gives a message, and an accepted deck survives being written out.
#include "../deck_problems.h"
#include "deck/parse.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static char *written(const Deck *deck, size_t *size) {
  char *text;
  FILE *file = open_memstream(&text, size);
  deck_write(deck, file);
  fclose(file);
  return text;
}

static void check_round_trip(const Deck *deck, int ranks) {
  static Deck again;
  static Messages messages;
  size_t size;
  char *first = written(deck, &size);
  const DeckSource source = {.path = "deck.txt", .text = first, .size = size, .ranks = ranks};
  const bool good = deck_parse(&again, &source, &messages);
  assert(good && again.steps == deck->steps && again.dt == deck->dt);
  char *second = written(&again, &size);
  assert(strcmp(first, second) == 0);
  free(first);
  free(second);
}

// What follows the first NUL of the input is an override.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static Deck deck;
  static Messages messages;
  char *text = strndup((const char *)data, size);
  const size_t length = strlen(text);
  char *override =
      length < size ? strndup((const char *)data + length + 1, size - length - 1) : NULL;
  const DeckSource source = {.path = "deck",
                             .text = text,
                             .size = length,
                             .overrides = (const char *const[]){override},
                             .override_count = override != NULL,
                             .ranks = 1 + (int)(size % 4)};
  if (deck_parse(&deck, &source, &messages))
    check_round_trip(&deck, source.ranks);
  else
    assert(messages.count > 0 && messages.item[0].severity == SEVERITY_ERROR);
  free(text);
  free(override);
  return 0;
}
