// Random momenta. Numbers come from Philox, keyed by what they are for and never by rank or thread.
#pragma once

#include "backend/kernel.h"

#include <foreshock/pgen.h>

#ifdef __HIP__
#define R123_CUDA_DEVICE __host__ __device__
#endif
#define R123_USE_SSE 0
#include <Random123/philox.h>

typedef enum {
  DRAW_CELL_COUNT,
  DRAW_CELL_PLACE,
  DRAW_CELL_MOMENTUM,
  DRAW_SUPPLY_PLACE,
  DRAW_SUPPLY_MOMENTUM,
  DRAW_REPLACEMENT,
} Draw;

typedef struct {
  philox4x32_ctr_t counter;
  philox4x32_key_t key;
} Random;

// The stream for the `ordinal`-th particle of a species at a place, of which 56 bits count.
KERNEL_INLINE Random random_stream(int64_t seed, Draw draw, int species, uint64_t place,
                                   int64_t ordinal) {
  const uint32_t kind = (uint32_t)draw << 28 | (uint32_t)species << 24;
  const Random random = {
      {{0, (uint32_t)ordinal, (uint32_t)place, (uint32_t)(place >> 32 & 0xffffff) | kind}},
      {{(uint32_t)seed, (uint32_t)((uint64_t)seed >> 32)}}};
  return random;
}

// Four numbers in (0, 1).
KERNEL_INLINE void random_uniforms(Random *random, double uniform[4]) {
  const philox4x32_ctr_t bits = philox4x32(random->counter, random->key);
  random->counter.v[0]++;
  EACH (k, 4) uniform[k] = (bits.v[k] + 0.5) * 0x1p-32;
}

// A point in the unit disc, whose squared radius it returns. Directions then need no sines.
KERNEL_INLINE double random_in_disc(Random *random, double point[2]) {
  for (;;) {
    double uniform[4];
    random_uniforms(random, uniform);
    EACH (k, 2) {
      EACH (a, 2) point[a] = 2 * uniform[2 * k + a] - 1;
      const double square = point[0] * point[0] + point[1] * point[1];
      if (square < 1) return square;
    }
  }
}

// gamma - 1 in a Maxwell-Juttner gas at rest with theta = kT / (m c^2). Its density is
// sqrt(e) sqrt(e + 2) (1 + e) exp(-e / theta). With sqrt(2) + sqrt(e) for sqrt(e + 2), that is a
// sum of gamma distributions of shapes 3/2, 2, 5/2 and 3, of which 70% or more are then accepted.
KERNEL_INLINE double sample_kinetic(Random *random, double theta) {
  const double root = sqrt(theta), root_half_pi = 1.2533141373155003;
  const double weight[4] = {root_half_pi, root, 1.5 * root_half_pi * theta, 2 * root * theta};
  for (;;) {
    double choice[4], uniform[4], disc[2];
    random_uniforms(random, choice);
    random_uniforms(random, uniform);
    double pick = choice[0] * (weight[0] + weight[1] + weight[2] + weight[3]);
    int twice_shape = 3;
    EACH (k, 3) twice_shape += (pick -= weight[k]) > 0;

    double product = uniform[0];
    EACH (k, 2) product *= twice_shape >= 4 + 2 * k ? uniform[k + 1] : 1;
    double energy = -log(product);
    if (twice_shape % 2) { // half the square of a normal deviate has shape 1/2
      const double square = random_in_disc(random, disc);
      energy -= log(square) * disc[0] * disc[0] / square;
    }
    energy *= theta;
    if (choice[1] * (sqrt(2.0) + sqrt(energy)) < sqrt(energy + 2)) return energy;
  }
}

// A four-velocity in the gas's rest frame, whose gamma it returns.
KERNEL_INLINE double sample_at_rest(Random *random, double theta, double u[3]) {
  const double kinetic = sample_kinetic(random, theta), size = sqrt(kinetic * (kinetic + 2));
  double disc[2];
  const double square = random_in_disc(random, disc);
  EACH (a, 2) u[a] = size * 2 * disc[a] * sqrt(1 - square);
  u[2] = size * (1 - 2 * square);
  return 1 + kinetic;
}

KERNEL_INLINE double dot(const double a[3], const double b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

KERNEL_INLINE void boost(const double rest[3], double gamma, const double drift[3], real u[3]) {
  const double along = gamma + dot(drift, rest) / (1 + sqrt(1 + dot(drift, drift)));
  EACH (a, 3) u[a] = (real)(rest[a] + along * drift[a]);
}

// A particle found in a volume of the drifting gas. Seen from the wall, rest-frame velocities v
// weigh 1 + beta . v; reversing some of those that run against the drift gives just that.
KERNEL_INLINE void sample_in_volume(Random *random, const Population *gas, double mass, real u[3]) {
  double rest[3], uniform[4];
  const double gamma = sample_at_rest(random, gas->temperature / mass, rest);
  random_uniforms(random, uniform);
  if (-dot(gas->drift, rest) > uniform[0] * gamma * sqrt(1 + dot(gas->drift, gas->drift)))
    EACH (a, 3) rest[a] = -rest[a];
  boost(rest, gamma, gas->drift, u);
}

// The flux of particles of rest-frame speed v through that plane: the mean of beta - vx, where
// that is positive.
KERNEL_INLINE double flux_at_speed(double v, double beta) {
  return v > beta ? (beta + v) * (beta + v) / (4 * v) : beta;
}

// Turns x into the normal that a plane across x has in the rest frame of an oblique drift.
KERNEL_INLINE void turn_to_normal(const double drift[3], double u[3]) {
  const double along = drift[0] / (1 + sqrt(1 + dot(drift, drift)));
  double normal[3];
  EACH (a, 3) normal[a] = ((a == 0) + along * drift[a]) / sqrt(1 + drift[0] * drift[0]);
  const double across = normal[1] * u[1] + normal[2] * u[2];
  EACH (k, 2) u[k + 1] += normal[k + 1] * (u[0] - across / (1 + normal[0]));
  u[0] = normal[0] * u[0] - across;
}

// A particle that crosses a plane towards -x, out of a gas in whose rest frame that plane moves at
// beta. Its velocity there weighs beta - vx, with x the plane's normal: the speed is drawn by
// rejection, and then vx by inversion.
KERNEL_INLINE void sample_through_plane(Random *random, const Population *gas, double mass,
                                        real u[3]) {
  const double theta = gas->temperature / mass;
  const double beta = -gas->drift[0] / sqrt(1 + gas->drift[0] * gas->drift[0]);
  const double fastest = fmin(6.5 * sqrt(theta), 1.0); // all but a few in a billion are slower
  double uniform[4], kinetic, v;
  do {
    kinetic = sample_kinetic(random, theta);
    v = sqrt(kinetic * (kinetic + 2)) / (1 + kinetic);
    random_uniforms(random, uniform);
  } while (uniform[0] * flux_at_speed(fastest, beta) > flux_at_speed(v, beta));

  const double least = fmax(beta - v, 0.0), most = beta + v, gamma = 1 + kinetic;
  const double vx = beta - sqrt(least * least + uniform[1] * (most * most - least * least));
  double disc[2];
  const double square = random_in_disc(random, disc);
  const double across = gamma * sqrt(fmax(v * v - vx * vx, 0.0) / square);
  double rest[3] = {gamma * vx, across * disc[0], across * disc[1]};
  if (gas->drift[1] != 0 || gas->drift[2] != 0) turn_to_normal(gas->drift, rest);
  boost(rest, gamma, gas->drift, u);
}
