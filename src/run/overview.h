// The start-up summary, in a physicist's terms.
#pragma once

#include "deck/deck.h"

// Also warns of a Debye length that the grid misses, and of a shock that will reach the injector.
void overview_print(const Deck *deck);
