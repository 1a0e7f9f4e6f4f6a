// What the fields do to a particle's momentum, with `half_kick` = (q / m) dt / (2 r0).
//
// The pushers give the whole change of u, to be added in one go: in a drift its electric and
// magnetic parts cancel, and a heavy ion's u would round each apart.
#pragma once

#include "backend/kernel.h"
#include "grid/grid.h"

KERNEL_INLINE Reals plus_dot(Reals sum, const Reals a[3], const Reals b[3]) {
  return lane_fma(a[0], b[0], lane_fma(a[1], b[1], lane_fma(a[2], b[2], sum)));
}

KERNEL_INLINE Reals one_plus_square(const Reals v[3]) { return plus_dot(lane_reals(1), v, v); }

// What is left of a push once its Lorentz factor is known: to turn `u` about B.
typedef struct {
  Reals change[3]; // so far
  Reals u[3], turn_per_field;
} Kick;

// Adds so many `halves` of what the turn changes u by.
KERNEL_INLINE void add_turn(Kick *kick, real halves, const Reals field[FIELD_COMPONENTS]) {
  Reals turn[3], turned[3];
  EACH (c, 3) turn[c] = kick->turn_per_field * field[FIELD_B + c];
  EACH (c, 3) turned[c] = kick->u[c] + lane_cross(kick->u, turn, c);
  const Reals scale = lane_divide(lane_reals(halves), one_plus_square(turn));
  EACH (c, 3) kick->change[c] = lane_fma(scale, lane_cross(turned, turn, c), kick->change[c]);
}

KERNEL_INLINE Kick kick_boris(const Reals u[3], const Reals field[FIELD_COMPONENTS],
                              real half_kick) {
  Kick kick;
  EACH (c, 3) {
    const Reals electric = half_kick * field[FIELD_E + c];
    kick.u[c] = u[c] + electric;
    kick.change[c] = electric + electric;
  }
  kick.turn_per_field = half_kick * lane_rsqrt(one_plus_square(kick.u));
  return kick;
}

// Vay (2008) averages the velocity over the step, so E + v x B = 0 is no force at any gamma.
KERNEL_INLINE Kick kick_vay(const Reals u[3], const Reals field[FIELD_COMPONENTS], real half_kick) {
  const Reals inverse_gamma = lane_rsqrt(one_plus_square(u));
  Kick kick;
  Reals tau[3];
  EACH (c, 3) tau[c] = half_kick * field[FIELD_B + c];
  EACH (c, 3) {
    kick.change[c] =
        lane_fma(inverse_gamma, lane_cross(u, tau, c), 2 * half_kick * field[FIELD_E + c]);
    kick.u[c] = u[c] + kick.change[c];
  }
  // The square of the new gamma is the positive root of g^2 - 2 middle g - product = 0.
  const Reals tau_square = plus_dot(lane_reals(0), tau, tau);
  const Reals along = plus_dot(lane_reals(0), kick.u, tau);
  const Reals middle = (real)0.5 * (one_plus_square(kick.u) - tau_square);
  const Reals spread = lane_fma(middle, middle, lane_fma(along, along, tau_square));
  const Reals gamma_square = lane_fma(spread, lane_rsqrt(spread), middle);
  kick.turn_per_field = half_kick * lane_rsqrt(gamma_square);
  return kick;
}

// A heavy ion's kick may be less than the last place of its u, and rounding to nearest would lose
// it at every step. Dithered, the sum rounds up or down with the odds that keep its mean.
KERNEL_INLINE void momentum_add(Reals u[3], const Reals change[3], real dither) {
  EACH (c, 3) u[c] += lane_fma(lane_reals(dither), lane_float_scale(u[c]), change[c]);
}
