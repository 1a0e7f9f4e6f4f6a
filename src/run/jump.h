// What relativistic MHD expects of the deck's plasma, as one fluid: its waves, and the fast shock
// that brings its flow along x to rest at the wall.
#pragma once

#include "deck/deck.h"

typedef struct {
  bool found;             // false if the deck drives no shock, or MHD allows no single fast one
  double speed;           // wall frame, in c
  double compression;     // ratio of the wall-frame densities
  double temperature_sum; // twice the mean downstream kT, as T_1 + T_2 is; in m0 c^2
} Jump;

Jump jump_predict(const Deck *deck);

// The upstream four-speed in the frame of the predicted shock; NaN if there is none.
double shock_frame_flow(const Deck *deck);

// The directions of motion that a shock can heat in this geometry: 1, 2 or 3.
int jump_degrees_of_freedom(const Deck *deck);

// In the upstream rest frame, in c. The fast wave travels along x.
typedef struct {
  double alfven, sound, fast;
} WaveSpeeds;

WaveSpeeds upstream_wave_speeds(const Deck *deck);

// A flow's four-speed over a wave's, a ratio that keeps its meaning in a relativistic flow.
static inline double mach_number(double flow, double wave_speed) {
  return flow * sqrt(1 - wave_speed * wave_speed) / wave_speed;
}
