// Generators from --pgen, and the generator of a deck. Only rank 0 reads a file or compiles.
#pragma once

#include "particles/generator.h"

// Collective, before the deck is read. `path` is a source if it ends in .c, and else a module.
void generator_load(const char *path);

// Collective, after the device is opened, if it is to be. Gives a generator that came as source its
// kernels; a dry run only checks that they compile. Returns whether there was one.
bool generator_compile_kernels(const Deck *deck, bool dry_run);

const Generator *generator_of(const Deck *deck);

// Of the bytes of its file, so the same in every form.
uint64_t generator_digest(const Deck *deck);
