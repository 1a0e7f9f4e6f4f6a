// Momenta and the magnetic field as a moving observer sees them.
#pragma once

#include "diagnostics/cell_values.h"

KERNEL_INLINE double dot(const double a[3], const double b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

// From the wall frame into the boost's.
KERNEL_INLINE void boost_momentum(const Boost *boost, double u[3]) {
  const double gain = boost->along * dot(boost->v, u) - boost->gamma * sqrt(1 + dot(u, u));
  EACH (c, 3) u[c] += gain * boost->v[c];
}

// The unit vector along B in the boost's frame; along x where B is zero.
KERNEL_INLINE void field_direction(const double e[3], const double b[3], const Boost *boost,
                                   double direction[3]) {
  const double *v = boost->v;
  EACH (c, 3) {
    const double v_cross_e = v[(c + 1) % 3] * e[(c + 2) % 3] - v[(c + 2) % 3] * e[(c + 1) % 3];
    direction[c] = boost->gamma * (b[c] - v_cross_e) - boost->along * dot(v, b) * v[c];
  }
  const double strength = sqrt(dot(direction, direction)), inverse = 1 / strength;
  EACH (c, 3) direction[c] = strength > 0 ? direction[c] * inverse : (double)(c == 0);
}
