// Brings in one generator's file, and defines the hooks that it lacks. The build defines
// GENERATOR_FILE, and GENERATOR, the prefix that keeps its symbols apart from those of the others.
// At start-up the file's text comes before this.
#pragma once

#include "generator/before.h"
#ifndef COMPILED_AT_START
#include GENERATOR_FILE // NOLINT(bugprone-suspicious-include)
#endif
#include "generator/rename_end.h"

#undef initial_field
#undef upstream_field_at
#undef plasma
#undef upstream_plasma_at
#undef density_at
#undef density_bound

#ifdef LACKS_UPSTREAM_FIELD
#define HAS_UPSTREAM_FIELD false
PGEN_HELPER Field upstream_field_at(const Setup *setup, const double x[3], double t) {
  return upstream_field(setup);
}
#else
#define HAS_UPSTREAM_FIELD true
#endif

#ifdef LACKS_INITIAL_FIELD
PGEN_HELPER Field initial_field(const Setup *setup, const double x[3]) {
  return upstream_field_at(setup, x, 0);
}
#endif

#ifdef LACKS_UPSTREAM_PLASMA
#define HAS_UPSTREAM_PLASMA false
PGEN_HELPER Population upstream_plasma_at(const Setup *setup, int species, const double x[3],
                                          double t) {
  return upstream_plasma(setup, species);
}
#else
#define HAS_UPSTREAM_PLASMA true
#endif

#ifdef LACKS_PLASMA
PGEN_HELPER Population plasma(const Setup *setup, int species, const double x[3], double pick) {
  return upstream_plasma_at(setup, species, x, 0);
}
#endif

#ifdef LACKS_DENSITY
PGEN_HELPER double density_at(const Setup *setup, int species, const double x[3], double t) {
  return 1;
}
#endif

#ifdef LACKS_DENSITY_BOUND
PGEN_HELPER double density_bound(const Setup *setup) { return 1; }
#endif

#if defined(LACKS_DENSITY) && defined(LACKS_DENSITY_BOUND)
#define HAS_DENSITY false
#else
#define HAS_DENSITY true
#endif
#define INFLOW_VARIES (HAS_DENSITY || HAS_UPSTREAM_PLASMA)

#ifndef __CUDACC_RTC__
#pragma GCC diagnostic pop
#endif

#define PASTE(generator, name) generator##_##name
#define PREFIX(generator, name) PASTE(generator, name)
#define OWN(name) PREFIX(GENERATOR, name)
