// What the fields do to a particle's momentum.
#pragma once

#include "particles/gather.h"

KERNEL_INLINE Reals one_plus_square(const Reals v[3]) {
  return lane_fma(v[0], v[0], lane_fma(v[1], v[1], lane_fma(v[2], v[2], lane_reals(1))));
}

// The Boris push, with `half_kick` = (q / m) dt / (2 r0). The whole change is added in one go:
// in a drift its electric and magnetic parts cancel, and a heavy ion's u would round each apart.
KERNEL_INLINE void push_boris(Reals u[3], const Reals field[FIELD_COMPONENTS], real half_kick) {
  Reals kick[3], kicked[3], turn[3], turned[3];
  EACH (c, 3) kick[c] = half_kick * field[FIELD_E + c];
  EACH (c, 3) kicked[c] = u[c] + kick[c];
  const Reals turn_per_field = half_kick * lane_rsqrt(one_plus_square(kicked));
  EACH (c, 3) turn[c] = turn_per_field * field[FIELD_B + c];
  EACH (c, 3) turned[c] = kicked[c] + lane_cross(kicked, turn, c);
  const Reals scale = lane_divide(lane_reals(2), one_plus_square(turn));
  EACH (c, 3) u[c] += lane_fma(scale, lane_cross(turned, turn, c), kick[c] + kick[c]);
}
