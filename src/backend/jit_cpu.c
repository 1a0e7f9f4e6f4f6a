// On a CPU, kernels are host code.
#include "backend/jit.h"

#include "base/report.h"

#include <dlfcn.h>

JitResult jit_compile_kernels(const JitSource *source) { return jit_compile_host(source); }
void *jit_load_kernels(const char *name, Bytes code) { return jit_load_host(name, code); }

void *jit_find_kernel(void *kernels, const char *name) {
  void *kernel = dlsym(kernels, name);
  if (!kernel) fail_alone("the compiled code lacks the kernel %s", name);
  return kernel;
}

void jit_launch(void *kernel, const void *args, int64_t teams) {
  ((void (*)(const void *, int64_t))kernel)(args, teams);
}
