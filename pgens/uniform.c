// The plasma and field of a shock's upstream fill the box, with no injector.
#include <foreshock/pgen.h>

static const Problem problem = {.name = "uniform"};

PGEN_FUNCTION Field initial_field(const Setup *setup, const double x[3]) {
  return upstream_field(setup);
}

PGEN_FUNCTION Population plasma(const Setup *setup, int species, const double x[3], double pick) {
  return upstream_plasma(setup, species);
}
