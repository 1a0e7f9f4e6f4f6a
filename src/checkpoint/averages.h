// The sums of histograms that are part of the way through a time average.
#pragma once

#include "base/hdf5_input.h"
#include "checkpoint/checkpoint.h"

// Collective. Also fills their part of the header.
void averages_write(Node root, Header *header, const Histograms *histograms);

// Collective. Returns whether they match their checksums. An average starts anew if the restart has
// edited its histogram or the interval of the dumps.
bool averages_read(Hdf5Input *input, const Header *header, const Deck *deck, const Deck *saved,
                   Histograms *histograms);
