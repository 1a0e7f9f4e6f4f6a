// Compiled once for each generator: what the host knows of it.
#include "particles/generator_file.h"

#include "particles/generator.h"

#define OWN_DECLARATION(name, Args, Extent) DECLARE_KERNEL(name, Args, Extent)
OWN_DECLARATION(OWN(start_fields), FieldStart, Box)
OWN_DECLARATION(OWN(load_plasma), PlasmaLoad, int64_t)

extern const Problem OWN(problem) __attribute__((alias("problem")));
const Generator OWN(generator) = {OWN(start_fields), OWN(load_plasma)};
