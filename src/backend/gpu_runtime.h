// The names that HIP and CUDA spell differently.
#pragma once

#include "base/types.h"

#ifdef __HIP__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#define GPU_BACKEND "hip"
#define GPU_ALLOCATE_PINNED(block, bytes) hipHostMalloc(block, bytes, hipHostMallocDefault)
#define GPU_FREE_PINNED hipHostFree
#define GPU_SHUFFLE_DOWN(value, lanes) __shfl_down(value, lanes)
#define GPU_ARGUMENT const
#define GPU_TEAM_BOUNDS(size, teams) __launch_bounds__(size) // a cap on registers costs scratch
#define GPU_PROPERTIES hipDeviceProp_t
#else
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#define GPU_BACKEND "cuda"
#define GPU_ALLOCATE_PINNED cudaMallocHost
#define GPU_FREE_PINNED cudaFreeHost
#define GPU_SHUFFLE_DOWN(value, lanes) __shfl_down_sync(~0U, value, lanes)
#define GPU_ARGUMENT const __grid_constant__
#define GPU_TEAM_BOUNDS(size, teams) __launch_bounds__(size, teams)
#define GPU_PROPERTIES cudaDeviceProp
#endif

#ifndef COMPILED_AT_START // where there is no host side
// The queue that all kernels run on; NULL until the device is open.
C_LINKAGE GPU(Stream_t) gpu_stream;
C_LINKAGE GPU_PROPERTIES gpu_properties;

C_LINKAGE void gpu_check(GPU(Error_t) error, const char *what);
#endif
