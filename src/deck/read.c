// The deck's way into a parallel run: one rank reads the file, and all parse the same text.
#include "base/ranks.h"
#include "base/report.h"
#include "deck/edits.h"
#include "deck/parse.h"

#include <errno.h>
#include <string.h>

// Returns the size, or minus the error number. One byte past the limit shows an overlong file.
static int load(const char *path, char text[MAX_DECK_BYTES + 2]) {
  FILE *file = fopen(path, "rb");
  if (!file) return -errno;
  const int size = (int)fread(text, 1, MAX_DECK_BYTES + 1, file);
  const int result = ferror(file) ? -errno : size;
  fclose(file);
  return result;
}

// Collective. The text lasts until the next call.
static DeckSource share(const char *path) {
  static char text[MAX_DECK_BYTES + 2];
  int size = this_rank() == 0 ? load(path, text) : 0;
  MPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (size < 0)
    fail_together(STATUS_BAD_INPUT, "cannot read the deck %s: %s", path, strerror(-size));
  MPI_Bcast(text, size, MPI_CHAR, 0, MPI_COMM_WORLD);
  text[size] = '\0';
  return (DeckSource){.path = path, .text = text, .size = (size_t)size};
}

void deck_read_saved(Deck *deck, const char *path) {
  deck_parse_saved(deck, path, share(path).text);
}

void deck_read(Deck *deck, const char *path, const char *const *overrides, int override_count,
               int ranks) {
  Messages messages;
  DeckSource source = share(path);
  source.overrides = overrides;
  source.override_count = override_count;
  source.ranks = ranks;
  const bool good = deck_parse(deck, &source, &messages);
  for (int i = 0; i < messages.count && this_rank() == 0; i++)
    message_print(&messages.item[i], stderr);
  if (!good) finish(STATUS_BAD_INPUT);
}
