// The mixture: each species' share of a neutral plasma, and its temperature relative to the first.
#include "deck/reader.h"

// Net charge, over all charge of either sign: what six typed digits may leave, and what rounding
// may. The densities of a saved deck are within the second, and so are read back unchanged.
static const double TYPING = 1e-5, ROUNDING = 1e-14;

static bool check_charges(Reader *reader, const Deck *deck) {
  bool sound = true, mixed = false;
  for (int s = 0; s < deck->species_count; s++) {
    const double *charge = &deck->species[s].charge;
    if (SOUND(charge) && *charge == 0)
      refuse(reader, charge, "a species must be charged; use a number such as -1 or 1");
    sound &= SOUND(charge, &deck->species[s].density);
    mixed |= (*charge > 0) != (deck->species[0].charge > 0);
  }
  if (sound && !mixed)
    refuse(reader, &deck->species[deck->species_count - 1].charge,
           "all charges are %s, so the plasma cannot be neutral; give a species the opposite sign",
           deck->species[0].charge > 0 ? "positive" : "negative");
  return sound && mixed;
}

// The density at which this species cancels the charge of the others; not positive if none does.
static double neutral_density(const Deck *deck, const SpeciesDeck *species) {
  double others = 0;
  for (const SpeciesDeck *other = deck->species; other < deck->species + deck->species_count;
       other++)
    if (other != species) others += other->charge * other->density;
  return -others / species->charge;
}

static double imbalance(const Deck *deck) {
  double net = 0, gross = 0;
  for (int s = 0; s < deck->species_count; s++) {
    net += deck->species[s].charge * deck->species[s].density;
    gross += fabs(deck->species[s].charge) * deck->species[s].density;
  }
  return fabs(net) / gross;
}

// The negative species with the most charge. Some density of it balances the rest, unless the other
// negative ones already outweigh the positive ones; any positive species then serves.
static SpeciesDeck *balancing_species(Deck *deck) {
  SpeciesDeck *negative = deck->species, *positive = deck->species;
  for (SpeciesDeck *one = deck->species; one < deck->species + deck->species_count; one++) {
    if (one->charge * one->density < negative->charge * negative->density) negative = one;
    if (one->charge * one->density > positive->charge * positive->density) positive = one;
  }
  return neutral_density(deck, negative) > 0 ? negative : positive;
}

static bool fill_in_density(Reader *reader, const Deck *deck, SpeciesDeck *species) {
  species->density = neutral_density(deck, species);
  if (species->density > 0) return true;
  refuse(reader, &species->density,
         "is left to follow from neutrality, but the other species' charge density is %.7g, which "
         "a charge of %g cannot cancel; change their densities",
         0 - species->density * species->charge, species->charge);
  return false;
}

static bool neutralize(Reader *reader, Deck *deck) {
  if (imbalance(deck) <= ROUNDING) return true;
  SpeciesDeck *species = balancing_species(deck);
  const double neutral = neutral_density(deck, species);
  if (imbalance(deck) <= TYPING) {
    species->density = neutral;
    return true;
  }
  if (given(reader, &species->density))
    refuse(reader, &species->density,
           "the plasma is not neutral; it would be with %.7g here in place of %.7g. Leave the key "
           "out to have it worked out",
           neutral, species->density);
  else
    refuse(reader, &species->density,
           "missing; equally dense species would not be neutral here. Give the density of all "
           "species but one: with 1 for each other, this one's is %.7g",
           neutral);
  return false;
}

static bool settle_densities(Reader *reader, Deck *deck) {
  SpeciesDeck *omitted[MAX_SPECIES];
  int count = 0;
  for (int s = 0; s < deck->species_count; s++)
    if (!given(reader, &deck->species[s].density)) omitted[count++] = &deck->species[s];
  for (int k = 0; k < count; k++) omitted[k]->density = 1;

  if (count == 1 || (count == 2 && deck->species_count == 2))
    return fill_in_density(reader, deck, omitted[0]);
  if (count == 0 || count == deck->species_count) return neutralize(reader, deck);
  refuse(reader, &omitted[1]->density,
         "missing, as is that of species %d; only one density can follow from neutrality, so give "
         "all the others",
         (int)(omitted[0] - deck->species) + 1);
  return false;
}

static void normalize_densities(Reader *reader, Deck *deck) {
  double total = 0;
  for (int s = 0; s < deck->species_count; s++) total += deck->species[s].density;
  for (SpeciesDeck *one = deck->species; one < deck->species + deck->species_count; one++) {
    if (fabs(total - 1) > ROUNDING) one->density /= total;
    one->weight = one->density * deck->species_count;
    if (!isnormal(one->density))
      refuse(reader, &one->density, "is too far from the others; choose numbers nearer 1");
  }
}

static void resolve_temperature_ratios(Reader *reader, Deck *deck) {
  const double *first = &deck->species[0].temperature_ratio;
  const double *second = &deck->species[1].temperature_ratio;
  if (given(reader, first) && SOUND(first) && *first != 1)
    refuse(reader, first, "is T_1 / T_1, so it can only be 1; setup.temperature gives T_1");
  if (given(reader, second) && SOUND(second, &deck->temperature_ratio)) {
    if (given(reader, &deck->temperature_ratio) && *second != deck->temperature_ratio)
      refuse(reader, second, "is T_2 / T_1, which setup.temperature_ratio gives as %g; remove one",
             deck->temperature_ratio);
    deck->temperature_ratio = *second;
  }
  for (int s = 0; s < deck->species_count; s++)
    if (!given(reader, &deck->species[s].temperature_ratio))
      deck->species[s].temperature_ratio = s == 0 ? 1 : deck->temperature_ratio;
}

void resolve_species(Reader *reader) {
  Deck *deck = reader->deck;
  for (int s = 0; s < deck->species_count; s++)
    if (!*deck->species[s].label) append(deck->species[s].label, MAX_NAME, "s%d", s + 1);
  if (check_charges(reader, deck) && settle_densities(reader, deck))
    normalize_densities(reader, deck);
  resolve_temperature_ratios(reader, deck);
}
