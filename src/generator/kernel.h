// GENERATOR_KERNEL(name, Args) { ... } is a TEAM_KERNEL of backend/kernel.h that works in every
// form of a generator. List it in GENERATOR_KERNELS.
#pragma once

#include "generator/file.h"

#include "backend/kernel.h"

#if ON_GPU && defined(COMPILED_AT_START)
// hipRTC and NVRTC compile no host code, so jit_launch takes the place of the launcher.
#define NAMED_KERNEL(name, Args)                                                                   \
  TEAM_BODY(name, Args);                                                                           \
  extern "C" __global__ void TEAM_BOUNDS FOR_THIS_DIM(name)(GPU_ARGUMENT Args args, int64_t first, \
                                                            int64_t teams) {                       \
    const Team team = {first + blockIdx.x, teams};                                                 \
    name##_body(&args, team);                                                                      \
  }                                                                                                \
  TEAM_BODY(name, Args)
#else
#define NAMED_KERNEL TEAM_KERNEL
#endif

// The extra level expands OWN before the kernel macros paste it.
#define EXPANDED_KERNEL(name, Args) NAMED_KERNEL(name, Args)
#define GENERATOR_KERNEL(name, Args) EXPANDED_KERNEL(OWN(name), Args)
