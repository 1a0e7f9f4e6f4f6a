// The run's folder and its checkpoints. Every call but the first is collective, and rank 0 does the
// work.
#pragma once

#include "base/files.h"
#include "deck/deck.h"

// The checkpoints in `path`, or in the run's own folder where that is empty.
StepFiles checkpoints_in(const char *folder, const char *path);

// Makes and locks the folder, and the one for checkpoints.
void folder_lock(const char *folder, const Deck *deck);

bool folder_has(const char *folder, const char *name);
bool folder_holds_run(const char *folder, const Deck *deck);

// Removes the summary, unfinished files, and all dumps and checkpoints after a step. After a step
// before 0, the history goes too. Files of other names stay.
void folder_rewind(const char *folder, const Deck *deck, int64_t step);

// Once the checkpoint of `step` is whole: removes the oldest, down to checkpoint.keep.
void folder_prune(const char *folder, const Deck *deck, int64_t step);

// Writes a text file whole or not at all.
void folder_write_text(const char *folder, const char *name, Printer *print, const void *subject);
