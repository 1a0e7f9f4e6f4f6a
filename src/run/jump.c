// Densities are in n0 m0 and pressures in n0 m0 c^2; fields are scaled so that their energy density
// is (E^2 + B^2) / 2. The y axis is turned into the plane of the flow and the field.
#include "run/jump.h"

typedef struct {
  int freedom;
  double beta, gamma;                 // of the flow towards the wall
  double density, pressure, enthalpy; // in the rest frame
  double Bx, By;                      // in the wall frame
} Upstream;

// Heat spreads along the axes of the grid, and around the field. So it stays out of one direction
// only if that is an absent axis with the field along it.
int jump_degrees_of_freedom(const Deck *deck) {
  const Setup setup = deck_setup(deck);
  if (deck->Bmag == 0) return deck->dim;
  for (int axis = 0; axis < deck->dim; axis++)
    if (fabs(setup.B[axis]) > 1e-3 * fabs(deck->Bmag)) return 3;
  return 2;
}

// Heat over pressure, 1 / (adiabatic index - 1): f / 2 in a cold gas and f in a hot one. This is
// exact for a Maxwell-Juttner gas with f = 2, and within 3% with f = 3.
static double heat_ratio(int freedom, double density, double pressure) {
  const double cold = freedom / 2.0;
  return cold * (1 + cold * pressure / (density + cold * pressure));
}

static double enthalpy(int freedom, double density, double pressure) {
  return density + (1 + heat_ratio(freedom, density, pressure)) * pressure;
}

static Upstream upstream_of(const Deck *deck) {
  const Setup setup = deck_setup(deck);
  const double field_unit = deck->skindepth0 / deck->larmor0, gamma = hypot(1, deck->drift_ux);
  Upstream up = {.freedom = jump_degrees_of_freedom(deck),
                 .beta = deck->drift_ux / gamma,
                 .gamma = gamma,
                 .Bx = field_unit * setup.B[0],
                 .By = field_unit * hypot(setup.B[1], setup.B[2])};
  for (int s = 0; s < deck->species_count; s++) {
    up.density += setup.mass[s] * deck->species[s].density / gamma;
    up.pressure += setup.temperature[s] * deck->species[s].density / gamma;
  }
  up.enthalpy = enthalpy(up.freedom, up.density, up.pressure);
  return up;
}

WaveSpeeds upstream_wave_speeds(const Deck *deck) {
  const Upstream up = upstream_of(deck);
  const double along = up.Bx * up.Bx, across = pow(up.By / up.gamma, 2);
  const double inertia = up.enthalpy + along + across;
  const double index = 1 + 1 / heat_ratio(up.freedom, up.density, up.pressure);
  // Squares of speeds.
  const double sound = index * up.pressure / up.enthalpy, alfven = (along + across) / inertia;
  const double sum = alfven + sound * (1 - across / inertia);
  const double fast = (sum + sqrt(fmax(0, sum * sum - 4 * sound * along / inertia))) / 2;
  return (WaveSpeeds){sqrt(alfven), sqrt(sound), sqrt(fast)};
}

typedef struct {
  double density, pressure; // in the rest frame
  double surplus; // enthalpy beyond what the equation of state gives; NaN if there is no such state
} Downstream;

// The state with vx = 0 that the conservation laws leave behind a front of speed s.
// For each conserved density U with flux F, s U - F is the same on both sides.
static Downstream behind_front(const Upstream *up, double s) {
  const double beta = up->beta, Bx = up->Bx, By = up->By, Ez = beta * By;
  const double inertia = up->enthalpy * up->gamma * up->gamma;
  const double momentum = -inertia * beta - Ez * By;
  const double energy = inertia - up->pressure + (Bx * Bx + By * By + Ez * Ez) / 2;
  const double stress = inertia * beta * beta + up->pressure + (By * By + Ez * Ez - Bx * Bx) / 2;
  const double energy_kept = s * energy - momentum, momentum_kept = s * momentum - stress;
  const double compression = 1 + beta / s;

  // Faraday's law, the energy and the x momentum make By and the inertia linear in the sideways
  // velocity vy. The y momentum then reads a vy^2 + b vy + c = 0, and the fast shock has the root
  // that vanishes with c.
  const double frozen = compression * By;
  const double still_inertia = energy_kept / s - momentum_kept - frozen * frozen;
  const double a = Bx * frozen * (1 - s * s), c = Bx * Ez * (1 / s - s);
  const double b = s * (still_inertia + Bx * Bx) - Bx * Bx / s;
  const double vy = c == 0 ? 0 : b > 0 ? -2 * c / (b + sqrt(b * b - 4 * a * c)) : NAN;

  const double Ez2 = vy * Bx, By2 = frozen - Ez2 / s, inverse_gamma = sqrt(1 - vy * vy);
  Downstream down = {
      .density = compression * up->gamma * up->density * inverse_gamma,
      .pressure = -momentum_kept - s * Ez2 * By2 - (By2 * By2 + Ez2 * Ez2 - Bx * Bx) / 2,
  };
  down.surplus = (still_inertia + a * vy / s) * inverse_gamma * inverse_gamma -
                 enthalpy(up->freedom, down.density, fmax(0, down.pressure));
  return down;
}

Jump jump_predict(const Deck *deck) {
  const Jump none = {.found = false};
  if (!deck_drives_shock(deck)) return none;

  // A front that is too fast needs more pressure than the flow's energy can pay for.
  const Upstream up = upstream_of(deck);
  double slow = 0, fast = 1;
  for (int halving = 0; halving < 60; halving++) {
    const double speed = (slow + fast) / 2;
    const Downstream down = behind_front(&up, speed);
    if (down.surplus < 0 && down.pressure > 0)
      fast = speed;
    else
      slow = speed;
  }

  // The search may have ended at the edge of the possible states and not at a root.
  const Downstream down = behind_front(&up, fast);
  if (!(fabs(down.surplus) < 1e-3 * down.pressure)) return none;
  const double mean_mass = up.density * up.gamma;
  return (Jump){true, fast, 1 + up.beta / fast, 2 * mean_mass * down.pressure / down.density};
}

double shock_frame_flow(const Deck *deck) {
  const Jump jump = jump_predict(deck);
  return jump.found ? sinh(asinh(deck->drift_ux) + atanh(jump.speed)) : NAN;
}
