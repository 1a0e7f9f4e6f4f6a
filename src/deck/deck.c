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
    setup.temperature[s] = deck->temperature * deck->species[s].temperature_ratio;
  }
  memcpy(setup.key, deck->problem_key, sizeof setup.key);
  return setup;
}

static double twice_magnetic_pressure(const Deck *deck) {
  return deck_sigma0(deck) * deck->Bmag * deck->Bmag;
}

double deck_plasma_beta(const Deck *deck) {
  double pressure = 0;
  for (int s = 0; s < deck->species_count; s++)
    pressure += deck->species[s].density * deck->species[s].temperature_ratio * deck->temperature;
  return 2 * pressure / twice_magnetic_pressure(deck);
}

static double mass_density(const SpeciesDeck *species) { return species->density * species->mass; }

double deck_magnetization(const Deck *deck) {
  double mass = 0;
  for (int s = 0; s < deck->species_count; s++) mass += mass_density(&deck->species[s]);
  return twice_magnetic_pressure(deck) / (hypot(1, deck->drift_ux) * mass);
}

int deck_electron_species(const Deck *deck) {
  const SpeciesDeck *species = deck->species;
  int found = 0;
  for (int s = 1; s < deck->species_count; s++)
    if (species[s].mass < species[found].mass ||
        (species[s].mass == species[found].mass && species[s].density > species[found].density))
      found = s;
  return found;
}

int deck_ion_species(const Deck *deck) {
  const double lightest = deck->species[deck_electron_species(deck)].mass;
  double most = 0;
  int found = 0;
  for (int s = 0; s < deck->species_count; s++) {
    const double held = deck->species[s].mass > lightest ? mass_density(&deck->species[s]) : 0;
    if (held >= most) most = held, found = s;
  }
  return found;
}
