// Brings in one generator's file. The build defines GENERATOR_FILE, and GENERATOR, the prefix that
// keeps its symbols apart from those of the others. At start-up the file's text comes before this.
#pragma once

#ifndef COMPILED_AT_START
// A generator need not use every argument of its functions.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include GENERATOR_FILE // NOLINT(bugprone-suspicious-include)
#pragma GCC diagnostic pop
#endif

#define PASTE(generator, name) generator##_##name
#define PREFIX(generator, name) PASTE(generator, name)
#define OWN(name) PREFIX(GENERATOR, name)
