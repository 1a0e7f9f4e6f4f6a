// The time step and the stencil of the field solver: their presets, and whether they are stable.
#include "deck/reader.h"

typedef struct {
  double stencil[3][3];
  int filter_passes;
  double courant; // dt / dx, or 0 for the default CFL
} Preset;

// At dt = dx / 2 the electric and magnetic forces on a fast beam cancel best (Godfrey and Vay
// 2013). The stencil keeps light along x abreast of the beam, up to the waves that the filter
// removes.
static const Preset presets[] = {
    [PRESET_NONE] = {.courant = 0},
    [PRESET_ANTI_CHERENKOV] = {{{-1.0 / 16}, {-1.0 / 16}, {-1.0 / 16}}, 8, 0.5},
};

static const double DEFAULT_CFL = 0.95;

static void apply_preset(Reader *reader, Deck *deck) {
  const Preset *preset = &presets[SOUND(&deck->preset) ? deck->preset : PRESET_NONE];
  const double cfl = preset->courant > 0 ? preset->courant * sqrt(deck->dim) : DEFAULT_CFL;
  if (!given(reader, &deck->cfl)) deck->cfl = cfl;
  if (!given(reader, &deck->filter_passes)) deck->filter_passes = preset->filter_passes;
  if (preset->courant > 0 && SOUND(deck->resolution, &deck->cfl, &deck->filter_passes) &&
      (fabs(deck->cfl / cfl - 1) > 0.02 || deck->filter_passes < preset->filter_passes))
    tell(reader, SEVERITY_WARNING, setting_of(reader, &deck->preset),
         "is tuned to CFL = %.4f and at least %d algorithms.current_filters, and does far less "
         "with this deck's; leave those two keys out",
         cfl, preset->filter_passes);
  for (int a = 0; a < 3; a++)
    for (int b = 0; b < 3; b++) {
      if (!given(reader, &deck->stencil[a][b])) deck->stencil[a][b] = preset->stencil[a][b];
      if (a >= deck->dim || b >= deck->dim) deck->stencil[a][b] = 0;
    }
}

// With s = sin^2(k dx / 2) along each axis, a light wave has
//   sin^2(omega dt / 2) = (correction dt / dx)^2 sum_a s_a (1 - 4 sum_b stencil_ab s_b).
// Finds the least and the greatest value of that sum.
static void scan_light_waves(const Deck *deck, double *least, double *greatest) {
  enum { POINTS = 65 };
  *least = *greatest = 0;
  for (int point = 0; point < (int)pow(POINTS, deck->dim); point++) {
    double s[3], sum = 0;
    for (int a = 0, rest = point; a < 3; a++, rest /= POINTS) s[a] = rest % POINTS / (POINTS - 1.0);
    for (int a = 0; a < 3; a++) {
      const double *row = deck->stencil[a];
      sum += s[a] * (1 - 4 * (row[0] * s[0] + row[1] * s[1] + row[2] * s[2]));
    }
    if (sum < *least) *least = sum;
    if (sum > *greatest) *greatest = sum;
  }
}

// The largest CFL at which no light wave grows; 0 if some do at any.
static double vacuum_limit(const Deck *deck) {
  double least, greatest;
  scan_light_waves(deck, &least, &greatest);
  return least < -1e-9 ? 0 : sqrt(deck->dim / greatest) / deck->light_correction;
}

static void check_courant_limit(Reader *reader, const Deck *deck) {
  const double *largest = &deck->stencil[0][0];
  for (int a = 0; a < 3; a++)
    for (int b = 0; b < 3; b++) {
      if (!SOUND(&deck->stencil[a][b])) return;
      if (deck->stencil[a][b] > *largest) largest = &deck->stencil[a][b];
    }
  if (!SOUND(deck->resolution, &deck->cfl, &deck->light_correction)) return;

  // No particle may pass more than one cell in a step, whatever light can.
  const double limit = fmin(vacuum_limit(deck), sqrt(deck->dim));
  if (limit == 0)
    refuse(reader, largest, "with this stencil short light waves grow at any time step; lower it");
  else if (deck->cfl > limit * (1 + 1e-12))
    refuse(reader, &deck->cfl,
           "%g is past the Courant limit, which is %.6g for this stencil and "
           "algorithms.timestep.correction; lower it",
           deck->cfl, floor(limit * 1e5 + 1e-6) / 1e5);
}

static void resolve_steps(Reader *reader, Deck *deck) {
  if (!SOUND(deck->resolution, deck->extent, &deck->cfl)) return;
  deck->dt = deck->cfl * deck->dx / sqrt(deck->dim);
  if (!SOUND(&deck->runtime)) return;
  // A run time of n steps must not become n - 1 through rounding.
  const double steps = floor(deck->runtime / deck->dt * (1 + 1e-15));
  if (steps <= 1e12)
    deck->steps = (int64_t)steps;
  else
    refuse(reader, &deck->runtime, "makes %.3g steps of dt = %.3g; the limit is 1e12", steps,
           deck->dt);
}

// The leapfrog follows an oscillation only while omega dt < 2.
static bool check_frequency(Reader *reader, double omega, const char *name, const double *scale) {
  const Deck *deck = reader->deck;
  const double phase = omega * deck->dt;
  if (phase < 2) return true;
  tell(
      reader, SEVERITY_ERROR, setting_of(reader, scale),
      "the time step %.4g is unstable: the %s frequency times dt is %.3g, and must be below 2; use "
      "finer cells, or algorithms.timestep.CFL below %.3g",
      deck->dt, name, phase, 2 * deck->cfl / phase);
  return false;
}

// At the grid scale the plasma's response adds to the curl's, unless a filter removes it.
// Shapes leave at most a third of that response there.
static void check_light_waves(Reader *reader, const Deck *deck, double plasma_frequency) {
  const double response = pow(plasma_frequency * deck->dt / 2, 2) / 3;
  const double limit = deck->cfl / sqrt(pow(deck->cfl / vacuum_limit(deck), 2) + response);
  if (deck->filter_passes == 0 && deck->cfl > limit)
    tell(reader, SEVERITY_WARNING, setting_of(reader, &deck->cfl),
         "in this plasma the shortest light waves may grow at a CFL above %.4f; lower it, or set "
         "algorithms.current_filters",
         limit);
}

static void check_stability(Reader *reader, const Deck *deck) {
  if (deck->dt == 0 || !SOUND(&deck->ppc0, &deck->drift_ux) || deck->ppc0 == 0) return;
  const double gamma = hypot(1, deck->drift_ux);
  double plasma_squared = 0, gyro = 0; // in the wall frame, with d0 = r0 = Bmag = 1
  for (int s = 0; s < deck->species_count; s++) {
    const SpeciesDeck *species = &deck->species[s];
    if (!SOUND(&species->mass, &species->charge, &species->pusher)) continue;
    if (species->pusher == PUSHER_NONE) continue;
    const double response = fabs(species->charge) / (gamma * species->mass);
    plasma_squared += response * fabs(species->charge) * species->density;
    gyro = fmax(gyro, response);
  }
  if (SOUND(&deck->skindepth0) && deck->deposit && deck->fieldsolver) {
    const double plasma = sqrt(plasma_squared * deck->generator.density_bound) / deck->skindepth0;
    if (check_frequency(reader, plasma,
                        deck->generator.density_bound == 1 ? "plasma" : "densest plasma's",
                        &deck->skindepth0))
      check_light_waves(reader, deck, plasma);
  }
  if (SOUND(&deck->larmor0, &deck->Bmag))
    check_frequency(reader, gyro * fabs(deck->Bmag) / deck->larmor0, "gyro", &deck->larmor0);
}

void resolve_time_step(Reader *reader) {
  apply_preset(reader, reader->deck);
  check_courant_limit(reader, reader->deck);
  resolve_steps(reader, reader->deck);
  check_stability(reader, reader->deck);
}
