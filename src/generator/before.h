// Comes before a generator's file, and generator/file.h after it.
#pragma once

#include <foreshock/pgen.h>

// So that a hook with other arguments is an error on its own line.
PGEN_HELPER Field initial_field(const Setup *setup, const double x[3]);
PGEN_HELPER Field upstream_field_at(const Setup *setup, const double x[3], double t);
PGEN_HELPER Population plasma(const Setup *setup, int species, const double x[3], double pick);
PGEN_HELPER Population upstream_plasma_at(const Setup *setup, int species, const double x[3],
                                          double t);
PGEN_HELPER double density_at(const Setup *setup, int species, const double x[3], double t);
PGEN_HELPER double density_bound(const Setup *setup);

// C cannot ask whether a function is defined, and device code cannot follow a table of the host's.
// So each hook's name is a macro, whose use puts its LACKS_ macro back to undefined.
// NVRTC cannot do that, so kernels that are compiled at start-up are told what the host found.
#ifndef HOOKS_FOUND
#pragma push_macro("LACKS_INITIAL_FIELD")
#pragma push_macro("LACKS_UPSTREAM_FIELD")
#pragma push_macro("LACKS_PLASMA")
#pragma push_macro("LACKS_UPSTREAM_PLASMA")
#pragma push_macro("LACKS_DENSITY")
#pragma push_macro("LACKS_DENSITY_BOUND")
#define LACKS_INITIAL_FIELD
#define LACKS_UPSTREAM_FIELD
#define LACKS_PLASMA
#define LACKS_UPSTREAM_PLASMA
#define LACKS_DENSITY
#define LACKS_DENSITY_BOUND
// clang-format off
#define initial_field(...) _Pragma("pop_macro(\"LACKS_INITIAL_FIELD\")") initial_field(__VA_ARGS__)
#define upstream_field_at(...) _Pragma("pop_macro(\"LACKS_UPSTREAM_FIELD\")") upstream_field_at(__VA_ARGS__)
#define plasma(...) _Pragma("pop_macro(\"LACKS_PLASMA\")") plasma(__VA_ARGS__)
#define upstream_plasma_at(...) _Pragma("pop_macro(\"LACKS_UPSTREAM_PLASMA\")") upstream_plasma_at(__VA_ARGS__)
#define density_at(...) _Pragma("pop_macro(\"LACKS_DENSITY\")") density_at(__VA_ARGS__)
#define density_bound(...) _Pragma("pop_macro(\"LACKS_DENSITY_BOUND\")") density_bound(__VA_ARGS__)
// clang-format on
#endif

// A hook need not use every argument, and may be called. A function that nothing calls is most
// likely a misspelt hook.
#ifndef __CUDACC_RTC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif
#ifdef __clang__
#pragma clang diagnostic ignored "-Wignored-pragmas"
#endif
#ifndef __cplusplus
#pragma GCC diagnostic error "-Wunused-function"
#endif

// From cmake/kit.cmake: renames what the file calls by one of Foreshock's internal names.
#include "generator/rename.h"
