// Compiles a generator's source at start-up: rank 0 does, and every rank gets the code, to free.
// If it does not compile, the program ends with the compiler's messages and STATUS_BAD_INPUT.
#pragma once

#include "backend/jit.h"

// GENERATOR in generator/file.h, for a generator that is not built in.
#define LOADED_PREFIX "loaded"

// generator/entry.c, for jit_load_host.
Bytes compile_entry(const char *path, const char *source);

// particles/generator.kernels.c, for jit_load_kernels.
Bytes compile_kernels(const char *path, const char *source, const char *hooks_found, int dim);
