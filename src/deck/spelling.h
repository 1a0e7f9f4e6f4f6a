// How near a word is to the one that may have been meant.
#pragma once

#include <stdbool.h>

// Letters to insert, drop, change or swap with a neighbour, ignoring case. Both words must be
// shorter than MAX_NAME.
int edit_distance(const char *a, const char *b);

// Whether `word` looks like a misspelling of `meant`, or like its beginning.
bool resembles(const char *word, const char *meant);
