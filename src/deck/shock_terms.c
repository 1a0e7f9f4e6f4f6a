// From the Alfven Mach number, beta and sigma to Entity's keys: drift_ux, temperature and Bmag.
#include "deck/reader.h"
#include "run/jump.h"

#include <stdlib.h>

// Which keys settle what.

// A key, or a pair of them, that fixes the strength of the field.
typedef struct {
  const void *key, *partner;
} FieldSource;

static bool overridden(Reader *reader, const void *member) {
  return member && setting_of(reader, member)->override;
}

static void name_source(Reader *reader, FieldSource source, char text[MAX_MESSAGE]) {
  append(text, MAX_MESSAGE, "%sby %s", *text ? " and " : "", setting_of(reader, source.key)->path);
  if (source.partner)
    append(text, MAX_MESSAGE, " with %s", setting_of(reader, source.partner)->path);
}

static void check_field_is_fixed_once(Reader *reader, const Deck *deck, const ShockTerms *terms) {
  const FieldSource sources[] = {{&deck->Bmag, NULL},
                                 {&terms->sigma, NULL},
                                 {&terms->beta, &deck->temperature},
                                 {&terms->mach_alfven, &deck->drift_ux}};
  char names[MAX_MESSAGE] = "";
  const void *blamed = NULL; // a key from --set, or else the last
  int count = 0;
  for (size_t k = 0; k < sizeof sources / sizeof *sources; k++) {
    const FieldSource source = sources[k];
    if (!given(reader, source.key) || (source.partner && !given(reader, source.partner))) continue;
    count++;
    name_source(reader, source, names);
    if (!overridden(reader, blamed))
      blamed = overridden(reader, source.partner) ? source.partner : source.key;
  }
  if (count > 1)
    refuse(reader, blamed, "the field is fixed %s, %s; remove %s of these keys",
           count == 2 ? "twice" : "more than twice", names, count == 2 ? "one" : "some");
  else if (count == 0 && given(reader, &terms->mach_alfven))
    refuse(reader, &terms->mach_alfven,
           "fixes only the ratio of the flow to the field; add setup.drift_ux, setup.sigma or "
           "setup.Bmag, or give both setup.beta and setup.temperature");
  else if (count == 0 && given(reader, &terms->beta))
    refuse(reader, &terms->beta,
           "fixes only the ratio of the heat to the field; add setup.mach_alfven, setup.sigma, "
           "setup.Bmag or setup.temperature");
}

static void check_inflow_is_given(Reader *reader, const Deck *deck, const ShockTerms *terms) {
  if (!deck->problem || !deck->problem->injector) return;
  if (!given(reader, &deck->drift_ux) && !given(reader, &terms->mach_alfven))
    refuse(reader, &deck->drift_ux,
           "missing; add the flow's four-velocity towards the wall, or setup.mach_alfven");
  if (!given(reader, &deck->temperature) && !given(reader, &terms->beta))
    refuse(reader, &deck->temperature, "missing; add kT / (m0 c^2) of species 1, or setup.beta");
}

static bool is_given_zero(Reader *reader, const double *member) {
  return given(reader, member) && SOUND(member) && *member == 0;
}

// A ratio needs both of its parts.
static void check_zeros(Reader *reader, const Deck *deck, const ShockTerms *terms) {
  const double *const ratios[][5] = {
      {&terms->mach_alfven, &deck->Bmag, &terms->sigma, &deck->drift_ux},
      {&terms->beta, &deck->Bmag, &terms->sigma, &deck->temperature}};
  for (int k = 0; k < 2; k++)
    for (const double *const *part = ratios[k] + 1; *part && given(reader, ratios[k][0]); part++)
      if (is_given_zero(reader, *part))
        refuse(reader, *part, "cannot be 0 if %s is given; change it, or remove that key",
               setting_of(reader, ratios[k][0])->path);
  if (is_given_zero(reader, &terms->beta) && given(reader, &deck->temperature))
    refuse(
        reader, &terms->beta,
        "0 with setup.temperature asks for an infinite field; for a cold plasma remove that key");
}

static void check_mach_frame(Reader *reader, const ShockTerms *terms) {
  if (given(reader, &terms->mach_frame) && !given(reader, &terms->mach_alfven))
    refuse(reader, &terms->mach_frame, "is the frame of setup.mach_alfven; add that, or remove it");
}

// Solving. Beta goes as T / B^2 and sigma as B^2, so a trial value of 1 gives each by scaling.

static void set_field_from_sigma(Deck *deck, double sigma) {
  deck->Bmag = 1;
  deck->Bmag = sqrt(sigma / deck_magnetization(deck));
}

// All that follows from sigma and beta, once the flow is known.
static void apply_sigma_and_beta(Reader *reader, Deck *deck, const ShockTerms *terms) {
  if (given(reader, &terms->sigma)) set_field_from_sigma(deck, terms->sigma);
  if (!given(reader, &terms->beta)) return;
  if (deck->derived.temperature) {
    deck->temperature = 1;
    deck->temperature = terms->beta / deck_plasma_beta(deck);
  } else {
    deck->Bmag = 1;
    deck->Bmag = sqrt(deck_plasma_beta(deck) / terms->beta);
  }
}

// The Mach number rises with `trial`: the flow's four-velocity or, if that is given, 1 / sigma.
static double try_mach(Reader *reader, Deck *deck, const ShockTerms *terms, double trial) {
  if (deck->derived.drift_ux)
    deck->drift_ux = trial;
  else
    set_field_from_sigma(deck, 1 / trial);
  apply_sigma_and_beta(reader, deck, terms);
  const double flow =
      terms->mach_frame == MACH_IN_SHOCK_FRAME ? shock_frame_flow(deck) : fabs(deck->drift_ux);
  return mach_number(flow, upstream_wave_speeds(deck).alfven);
}

static void solve_for_mach(Reader *reader, Deck *deck, const ShockTerms *terms) {
  const bool shock_frame = terms->mach_frame == MACH_IN_SHOCK_FRAME;
  // Where no shock is predicted the Mach number is NaN, and counts as too low.
  double low = 1e-9, high = deck->derived.drift_ux ? MAX_DRIFT : 1e18;
  for (int halving = 0; halving < 60; halving++) {
    const double trial = sqrt(low * high);
    *(try_mach(reader, deck, terms, trial) > terms->mach_alfven ? &high : &low) = trial;
  }
  const double nearest = try_mach(reader, deck, terms, high);
  if (shock_frame && !deck_drives_shock(deck))
    refuse(reader, &terms->mach_frame,
           "there is no shock frame unless injected plasma runs into a reflecting wall; use "
           "\"wall\"");
  else if (isnan(nearest))
    refuse(reader, &terms->mach_alfven,
           "MHD predicts no single fast shock here; give the Mach number in the wall frame");
  else if (fabs(nearest / terms->mach_alfven - 1) > 1e-5)
    refuse(reader, &terms->mach_alfven,
           "no %s has this Mach number with the other keys of [setup]; the nearest is %.3g",
           shock_frame ? "single fast shock of MHD" : "plasma", nearest);
}

// To ten digits, so that a restart on another machine derives the same values.
static void round_derived(Reader *reader, double *member, double limit) {
  char text[32] = "";
  append(text, sizeof text, "%.10g", *member);
  *member = strtod(text, NULL);
  if (!(*member <= limit))
    refuse(reader, member, "comes to %g from the other keys of [setup], which is too large",
           *member);
}

static void derive(Reader *reader, Deck *deck, const ShockTerms *terms) {
  if (given(reader, &terms->mach_alfven))
    solve_for_mach(reader, deck, terms);
  else
    apply_sigma_and_beta(reader, deck, terms);
  if (reader->failed) return;
  if (deck->derived.drift_ux) round_derived(reader, &deck->drift_ux, MAX_DRIFT);
  if (deck->derived.temperature) round_derived(reader, &deck->temperature, MAX_TEMPERATURE);
  if (deck->derived.Bmag) round_derived(reader, &deck->Bmag, 1e300);
}

void resolve_shock_terms(Reader *reader) {
  Deck *deck = reader->deck;
  const ShockTerms *terms = &reader->terms;
  const bool mach = given(reader, &terms->mach_alfven), beta = given(reader, &terms->beta);
  deck->derived.drift_ux = mach && !given(reader, &deck->drift_ux);
  deck->derived.temperature = beta && !given(reader, &deck->temperature);
  deck->derived.Bmag =
      (mach || beta || given(reader, &terms->sigma)) && !given(reader, &deck->Bmag);

  check_inflow_is_given(reader, deck, terms);
  check_field_is_fixed_once(reader, deck, terms);
  check_zeros(reader, deck, terms);
  check_mach_frame(reader, terms);
  // The solution rests on most of the deck, and later checks must not rest on a failed one.
  if (!reader->failed) derive(reader, deck, terms);
  setting_of(reader, &deck->drift_ux)->bad |= reader->failed && deck->derived.drift_ux;
  setting_of(reader, &deck->Bmag)->bad |= reader->failed && deck->derived.Bmag;
}
