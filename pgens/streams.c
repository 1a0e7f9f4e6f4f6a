// Two equal plasmas stream through each other. Every species is half in each, so no current flows.
#include <foreshock/pgen.h>

enum { STREAM_U, STREAM_ANGLE };

static const Problem problem = {.name = "streams",
                                .keys = {
                                    {"stream_u", 1, 0, 1e6, "The four-velocity of each stream."},
                                    {"stream_angle", 0, -180, 180,
                                     "Degrees from x towards z: 0 for two-stream, 90 for Weibel."},
                                }};

PGEN_FUNCTION Population plasma(const Setup *setup, int species, const double x[3], double pick) {
  const double u = pick < 0.5 ? setup->key[STREAM_U] : -setup->key[STREAM_U];
  const double angle = setup->key[STREAM_ANGLE] * M_PI / 180;
  const Population gas = {setup->temperature[species], {u * cos(angle), 0, u * sin(angle)}};
  return gas;
}
