// The deck's way into a parallel run: one rank reads the file, and all parse the same text.
#include "base/bytes.h"
#include "base/ranks.h"
#include "base/report.h"
#include "deck/edits.h"
#include "deck/parse.h"

#include <stdlib.h>

// Collective. One byte past the limit shows an overlong file.
static Bytes share(const char *path) {
  return bytes_share_file("the deck", path, MAX_DECK_BYTES + 1);
}

void deck_read_saved(Deck *deck, const char *path) {
  const Bytes file = share(path);
  deck_parse_saved(deck, path, file.data);
  free(file.data);
}

void deck_read(Deck *deck, const char *path, const char *const *overrides, int override_count,
               int ranks) {
  Messages messages;
  const Bytes file = share(path);
  const DeckSource source = {.path = path,
                             .text = file.data,
                             .size = file.size,
                             .overrides = overrides,
                             .override_count = override_count,
                             .ranks = ranks};
  const bool good = deck_parse(deck, &source, &messages);
  free(file.data);
  for (int i = 0; i < messages.count && this_rank() == 0; i++)
    message_print(&messages.item[i], stderr);
  if (!good) finish(STATUS_BAD_INPUT);
}
