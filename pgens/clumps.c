// A shock runs into a lattice of dense clumps, which the flow carries in through the injector. They
// are cooler than the plasma between them, so that the pressure is even and they keep their shape.
#include <foreshock/pgen.h>

enum { CONTRAST, SPACING };

static const Problem problem = {
    .name = "clumps",
    .injector = true,
    .keys = {
        {"contrast", 0.5, 0, 0.95, "The density swings by this share of its mean."},
        {"spacing", 32, 1e-9, 1e9, "The lattice's period; a periodic side should hold whole ones."},
    }};

PGEN_FUNCTION double density_at(const Setup *setup, int species, const double x[3], double t) {
  const double k = 2 * M_PI / setup->key[SPACING], start = x[0] + upstream_speed(setup) * t;
  return 1 + setup->key[CONTRAST] * sin(k * start) * cos(k * x[1]) * cos(k * x[2]);
}

PGEN_FUNCTION double density_bound(const Setup *setup) { return 1 + setup->key[CONTRAST]; }

PGEN_FUNCTION Population upstream_plasma_at(const Setup *setup, int species, const double x[3],
                                            double t) {
  Population gas = upstream_plasma(setup, species);
  gas.temperature /= density_at(setup, species, x, t);
  return gas;
}
