// What the host knows of a generator. Compiled as C in every form and for every back end, so the
// host can call the generator's functions without a device.
#include "generator/file.h"

#include "particles/generator.h"

#ifdef COMPILED_AT_START
#define COMPILED_IN // generator/load.c fills these members
#else
#define DECLARE_FOR_EACH_DIM(name, Args) DECLARE_KERNEL(name, Args, int64_t)
#define DECLARE_OWN(name, Args) DECLARE_FOR_EACH_DIM(OWN(name), Args)
#define SET_OWN(name, Args) .name = OWN(name),
GENERATOR_KERNELS(DECLARE_OWN)
#define COMPILED_IN .source = GENERATOR_SOURCE, GENERATOR_KERNELS(SET_OWN)
#endif

#ifdef MODULE_BUILT_FOR
const char OWN(built_for)[] = MODULE_MARK MODULE_BUILT_FOR;
#endif

static const char hooks_found[] = "#define HOOKS_FOUND\n"
#ifdef LACKS_INITIAL_FIELD
                                  "#define LACKS_INITIAL_FIELD\n"
#endif
#ifdef LACKS_UPSTREAM_FIELD
                                  "#define LACKS_UPSTREAM_FIELD\n"
#endif
#ifdef LACKS_PLASMA
                                  "#define LACKS_PLASMA\n"
#endif
#ifdef LACKS_UPSTREAM_PLASMA
                                  "#define LACKS_UPSTREAM_PLASMA\n"
#endif
#ifdef LACKS_DENSITY
                                  "#define LACKS_DENSITY\n"
#endif
#ifdef LACKS_DENSITY_BOUND
                                  "#define LACKS_DENSITY_BOUND\n"
#endif
    ;

extern const Problem OWN(problem) __attribute__((alias("problem")));
const Generator OWN(generator) = {.problem = &OWN(problem),
                                  .hooks_found = hooks_found,
                                  .inflow_varies = INFLOW_VARIES,
                                  .field_varies = HAS_UPSTREAM_FIELD,
                                  .density_bound = density_bound,
                                  .density_at = density_at,
                                  .upstream_plasma_at = upstream_plasma_at,
                                  COMPILED_IN};
