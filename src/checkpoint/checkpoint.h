// Checkpoints: the whole state of a run in one file.
#pragma once

#include "deck/deck.h"

// Bytes of the checkpoint at a step, at most.
double checkpoint_bytes(const Deck *deck, int64_t step);

// The most disk that checkpoints take at any time up to `last_step`, in bytes.
double checkpoint_forecast(const Deck *deck, int64_t last_step);
