// A magnetized plasma flows along -x into a wall, and a shock runs back through it.
#include <foreshock/pgen.h>

static const Problem problem = {.name = "shock", .injector = true};

PGEN_FUNCTION Field initial_field(const Setup *setup, const double x[3]) {
  return upstream_field(setup);
}

PGEN_FUNCTION Population plasma(const Setup *setup, int species, const double x[3], double pick) {
  return upstream_plasma(setup, species);
}
