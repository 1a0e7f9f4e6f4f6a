// The run's folder. Every call is collective, and rank 0 does the work.
#pragma once

#include "deck/deck.h"

// Makes and locks the folder. An earlier run's files are removed with `overwrite`, else refused.
void folder_claim(const char *folder, bool overwrite);

// Writes a text file whole or not at all.
void folder_write_text(const char *folder, const char *name, void print(FILE *, const void *),
                       const void *subject);
