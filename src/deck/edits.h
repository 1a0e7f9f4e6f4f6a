// What a restart makes of a deck that has been edited since the run was saved.
#pragma once

#include "deck/deck.h"

// Collective. These read what deck_write gave, whatever ranks it was for, and end the program if
// this build cannot run it.
void deck_parse_saved(Deck *deck, const char *name, const char *text);
void deck_read_saved(Deck *deck, const char *path);

// Collective. Names each edit that would change the physics, and ends the run if there is one.
// Else lets `deck` keep those of the saved defaults that a longer box would change.
void deck_admit_edits(Deck *deck, const Deck *saved);

// Says which keys have changed.
void deck_report_edits(const Deck *deck, const Deck *saved);

static inline bool deck_is_longer(const Deck *deck, const Deck *saved) {
  return deck->resolution[0] > saved->resolution[0];
}
