#include "doctor/traps.h"

#include <stdlib.h>
#include <string.h>

static long number_in(const char *variable) {
  const char *value = getenv(variable);
  return value ? strtol(value, NULL, 10) : 0;
}

static bool is_set_to(const char *variable, const char *wanted) {
  const char *value = getenv(variable);
  return value && strcmp(value, wanted) == 0;
}

// As 80133 for 8.1.33; 0 for any other MPI.
static long cray_mpich_version(const char *text) {
  static const char label[] = "CRAY MPICH version ";
  char *rest = strstr(text, label);
  if (!rest) return 0;
  rest += strlen(label);
  long version = 0;
  for (int part = 0; part < 3; part++)
    version = 100 * version + strtol(rest + (*rest == '.'), &rest, 10);
  return version;
}

const char *trap_advice(int trap, const Circumstances *job) {
  const Machine *machine = &job->machine;
  const bool gpu = job->device.total > 0, cray = gpu && cray_mpich_version(job->mpi_version);
  const bool cray_direct = cray && number_in("MPICH_GPU_SUPPORT_ENABLED") == 1;
  const bool crowded = gpu && machine->device_ranks > 1;
  const long launched =
      max_long(number_in("SLURM_STEP_NUM_TASKS"),
               max_long(number_in("OMPI_COMM_WORLD_SIZE"), number_in("PMI_SIZE")));
  const struct {
    bool applies;
    const char *advice;
  } traps[TRAP_COUNT] = {
      {job->ranks == 1 && launched > 1,
       "the launcher started several tasks, but each is an MPI job of its own; use the launcher of "
       "the MPI that Foreshock was built with, or another srun --mpi= (see srun --mpi=list)"},
      {!gpu && job->threads > job->cores,
       "a rank has more threads than cores; lower OMP_NUM_THREADS, or give it more cores (srun "
       "--cpus-per-task, mpirun --bind-to none)"},
      {crowded, "ranks share a GPU and take turns on it; start one rank for each GPU, and let it "
                "see the node's GPUs (srun --gpus-per-node)"},
      {gpu && !crowded && job->device.visible == 1 && machine->node_ranks > 1,
       "each rank sees only its own GPU, which can break transfers within a node; use srun "
       "--gpu-bind=none and no --gpus-per-task, as Foreshock picks a GPU for each rank itself"},
      {cray && !job->gtl_loaded,
       "Cray's GTL library is not linked, so MPI cannot use GPU memory; load the craype-accel "
       "module for this GPU and configure again, as with cmake --preset cray-mi300a"},
      {cray && !cray_direct,
       "messages go through the host; export MPICH_GPU_SUPPORT_ENABLED=1 to send them directly"},
      {cray_direct && cray_mpich_version(job->mpi_version) < 80133,
       "Cray MPICH before 8.1.33 leaks the handles of freed GPU buffers; Foreshock frees none "
       "while "
       "it runs, but load a later cray-mpich if there is one"},
      {cray_direct && job->amd && !is_set_to("GTL_HSA_VSMSG_CUTOFF_SIZE", "0"),
       "Cray MPICH can leak on messages of up to 1 MB within a node; if tools/validate-apu finds "
       "growth, export HSA_ENABLE_IPC_MODE_LEGACY=0 GTL_HSA_VSMSG_CUTOFF_SIZE=0, or set "
       "simulation.domain.transport = \"staged\""},
      {getenv("HSA_OVERRIDE_GFX_VERSION") != NULL,
       "HSA_OVERRIDE_GFX_VERSION makes ROCm take the GPU for that model; 9.4.2 is what an MI300A "
       "is "
       "anyway, so unset it, and build with the right CMAKE_HIP_ARCHITECTURES"},
      {gpu && job->device.unified,
       "host and GPU share one memory, and the GPU's part is not charged to the job's cgroup; "
       "judge "
       "memory by history.csv, not by sacct, and keep files out of /tmp and /dev/shm"},
  };
  return traps[trap].applies ? traps[trap].advice : NULL;
}
