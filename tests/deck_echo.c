// The deck reader without MPI's start-up time: deck_echo RANKS [KEY=VALUE ...] < DECK
// Prints the messages and the resolved deck, and exits as foreshock would.
#include "base/report.h"
#include "deck/parse.h"
#include "deck_problems.h"

#include <stdlib.h>

int main(int argc, char **argv) {
  static char text[MAX_DECK_BYTES + 2];
  static Deck deck;
  static Messages messages;
  if (argc < 2) return STATUS_FAILED;
  const DeckSource source = {.path = "deck",
                             .text = text,
                             .size = fread(text, 1, MAX_DECK_BYTES + 1, stdin),
                             .overrides = (const char *const *)argv + 2,
                             .override_count = argc - 2,
                             .ranks = (int)strtol(argv[1], NULL, 10)};
  const bool good = deck_parse(&deck, &source, &messages);
  for (int i = 0; i < messages.count; i++) message_print(&messages.item[i], stderr);
  if (good) deck_write(&deck, stdout);
  return good ? STATUS_FINISHED : STATUS_BAD_INPUT;
}
