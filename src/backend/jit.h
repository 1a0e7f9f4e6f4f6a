// Code that is compiled or loaded at start-up. Host code comes from the C compiler. Kernels do too
// on a CPU, and from hipRTC or NVRTC on a GPU; they must be TEAM_KERNELs.
#pragma once

#include "base/bytes.h"

// The file to compile. It includes backend/jit_prelude.h first.
#define JIT_UNIT "unit.c"

typedef struct {
  const char *kit_folder; // JIT_UNIT, Foreshock's headers, and room for the compiler's files
  const char *own_folder; // the user's headers
} JitSource;

typedef struct {
  Bytes code; // with no data if it did not compile
  Bytes messages;
  char fault[1024]; // why the compiler could not do its work; empty if it could
} JitResult;

// Neither needs a device. Kernels are for the open one, or else for the build's first architecture.
typedef JitResult JitCompiler(const JitSource *source);
C_LINKAGE JitCompiler jit_compile_host, jit_compile_kernels;

// Collective. The code stays loaded to the end, and `name` is for messages.
C_LINKAGE void *jit_load_host(const char *name, Bytes code); // a handle for dlsym
C_LINKAGE void *jit_load_kernels(const char *name, Bytes code);

C_LINKAGE void *jit_find_kernel(void *kernels, const char *name);
C_LINKAGE void jit_launch(void *kernel, const void *args, int64_t teams);
