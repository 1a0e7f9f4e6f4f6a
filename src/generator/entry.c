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

extern const Problem OWN(problem) __attribute__((alias("problem")));
const Generator OWN(generator) = {.problem = &OWN(problem), COMPILED_IN};
