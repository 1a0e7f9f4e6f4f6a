// Kernels from hipRTC or NVRTC.
#include "backend/jit.h"

#define DIM 1 // any will do for the size of a team
#include "backend/kernel.h"
#include "jit_settings.h"
extern "C" {
#include "base/files.h"
}

#include <stdlib.h>

#ifdef __HIP__
#include <hip/hiprtc.h>
#define RTC(name) hiprtc##name
#define RTC_CONSTANT(name) HIPRTC_##name
#define RTC_CODE(name) hiprtcGetCode##name
#define MODULE(name) hipModule##name
#define MODULE_LAUNCH hipModuleLaunchKernel
typedef hipModule_t Module;
typedef hipFunction_t Function;

static Path architecture_flag(void) {
  return path_of("--gpu-architecture=%s", gpu_stream ? gpu_properties.gcnArchName : JIT_GPU);
}
#else
#include <cuda.h>
#include <nvrtc.h>
#define RTC(name) nvrtc##name
#define RTC_CONSTANT(name) NVRTC_##name
#define RTC_CODE(name) nvrtcGetCUBIN##name
#define MODULE(name) DRIVER(cuModule##name)
#define MODULE_LAUNCH DRIVER(cuLaunchKernel)
typedef CUmodule Module;
typedef CUfunction Function;

// Linking the driver's library would keep the program from starting where there is no GPU.
#define DRIVER(name) ((decltype(&name))driver_function(#name))
#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // its successor needs CUDA 12.5
static void *driver_function(const char *name) {
  void *function;
  gpu_check(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault), name);
  return function;
}

static Path architecture_flag(void) {
  if (!gpu_stream) return path_of("--gpu-architecture=sm_" JIT_GPU);
  return path_of("--gpu-architecture=sm_%d%d", gpu_properties.major, gpu_properties.minor);
}
#endif

// CUDA's driver and runtime number their errors alike.
#define CHECK(call, what) gpu_check((GPU(Error_t))(call), what)

static RTC(Result) compile(RTC(Program) program, const JitSource *source, JitResult *result) {
  const Path architecture = architecture_flag(), kit = path_of("-I%s", source->kit_folder);
  const Path stand_ins = path_of("%s/stand_ins", kit.text);
  const Path own = path_of("-I%s", source->own_folder);
  const char *flags[] = {JIT_GPU_FLAGS, architecture.text, stand_ins.text, kit.text, own.text};
  RTC(Result) status = RTC(CompileProgram)(program, sizeof flags / sizeof *flags, flags);
  size_t size = 0;
  if (RTC(GetProgramLogSize)(program, &size) == RTC_CONSTANT(SUCCESS) && size > 0)
    RTC(GetProgramLog)(program, (result->messages = bytes_create(size)).data);
  if (status == RTC_CONSTANT(SUCCESS)) status = RTC_CODE(Size)(program, &size);
  if (status != RTC_CONSTANT(SUCCESS)) return status;
  return RTC_CODE()(program, (result->code = bytes_create(size)).data);
}

JitResult jit_compile_kernels(const JitSource *source) {
  JitResult result = {};
  const char *text = "#include <" JIT_UNIT ">\n";
  RTC(Program) program;
  RTC(Result) status = RTC(CreateProgram)(&program, text, "generator", 0, NULL, NULL);
  if (status == RTC_CONSTANT(SUCCESS)) {
    status = compile(program, source, &result);
    RTC(DestroyProgram)(&program);
  }
  if (status != RTC_CONSTANT(SUCCESS) && status != RTC_CONSTANT(ERROR_COMPILATION))
    snprintf(result.fault, sizeof result.fault, "%s (%.800s). Build a module instead",
             RTC(GetErrorString)(status), result.messages.data ? result.messages.data : "");
  return result;
}

void *jit_load_kernels(const char *name, Bytes code) {
  Module module = NULL;
  const GPU(Error_t) error = (GPU(Error_t))MODULE(LoadData)(&module, code.data);
  fail_if_any(
      error != GPU(Success),
      "cannot load %s, which was compiled for the GPU of rank 0: %s. Build a module instead", name,
      GPU(GetErrorString)(error));
  return module;
}

void *jit_find_kernel(void *kernels, const char *name) {
  Function kernel = NULL;
  CHECK(MODULE(GetFunction)(&kernel, (Module)kernels, name), name);
  return kernel;
}

void jit_launch(void *kernel, const void *args, int64_t teams) {
  static const auto launch = MODULE_LAUNCH;
  for (int64_t first = 0; first < teams; first += MAX_LAUNCH_BLOCKS) {
    const unsigned blocks = (unsigned)min_long(teams - first, MAX_LAUNCH_BLOCKS);
    void *arguments[] = {(void *)args, &first, &teams};
    CHECK(launch((Function)kernel, blocks, 1, 1, TEAM_SIZE, 1, 1, 0, gpu_stream, arguments, NULL),
          "a generator's kernel");
  }
}
