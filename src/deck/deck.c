#include "deck/reader.h"

#include <string.h>

bool deck_parse(Deck *deck, const DeckSource *source, Messages *messages) {
  memset(deck, 0, sizeof *deck);
  messages->count = 0;
  Reader reader = {.source = source, .deck = deck, .messages = messages};
  if (!read_syntax(&reader)) return false;
  assign_settings(&reader);
  resolve_deck(&reader);
  return !reader.failed;
}

// Exact at right angles, so that a perpendicular field has no Bx at all.
static double sin_degrees(double angle) {
  const double sine = sin(fmod(angle, 360) * acos(-1) / 180);
  return fmod(angle, 90) == 0 ? (double)lround(sine) : sine;
}

static double cos_degrees(double angle) { return sin_degrees(angle + 90); }

Setup deck_setup(const Deck *deck) {
  const double across = deck->Bmag * sin_degrees(deck->Btheta);
  Setup setup = {
      .dim = deck->dim,
      .larmor0 = deck->larmor0,
      .skindepth0 = deck->skindepth0,
      .drift_ux = deck->drift_ux,
      .B = {deck->Bmag * cos_degrees(deck->Btheta), across * sin_degrees(deck->Bphi),
            across * cos_degrees(deck->Bphi)},
  };
  for (int axis = 0; axis < deck->dim; axis++) {
    setup.low[axis] = deck->extent[axis][0];
    setup.high[axis] = deck->extent[axis][1];
  }
  for (int s = 0; s < deck->species_count; s++) {
    setup.mass[s] = deck->species[s].mass;
    setup.charge[s] = deck->species[s].charge;
    setup.temperature[s] = deck->temperature * (s == 0 ? 1 : deck->temperature_ratio);
  }
  memcpy(setup.key, deck->problem_key, sizeof setup.key);
  return setup;
}
