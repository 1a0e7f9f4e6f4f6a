// The generators that the deck reader's test programs offer. Include it once in a program.
#pragma once

#include "deck/deck.h"

static const Problem shock = {.name = "shock", .injector = true}, uniform = {.name = "uniform"};
static const Problem wave = {
    .name = "wave",
    .keys = {{"amplitude", 0.1, 0, 1, "In B0."}, {"mode", 1, -64, 64, "Waves in the box."}}};

const Problem *const built_in_problems[] = {&shock, &uniform, &wave, NULL};

GeneratorTraits generator_traits(const Deck *deck) {
  (void)deck;
  return (GeneratorTraits){.density_bound = 1};
}
