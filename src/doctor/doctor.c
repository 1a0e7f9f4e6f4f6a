// What cannot crash comes first, and the transports that hand MPI device memory last.
#define _GNU_SOURCE
#include "doctor/doctor.h"

#include "base/hdf5_file.h"
#include "base/ranks.h"
#include "doctor/traps.h"
#include "doctor/trial.h"
#include "run/version.h"

#include <limits.h>
#include <link.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LINE = 512, LISTED_RANKS = 32 };

static int names_gtl(struct dl_phdr_info *library, size_t size, void *unused) {
  (void)size, (void)unused;
  return strstr(library->dlpi_name, "libmpi_gtl") != NULL;
}

static Circumstances inspect(void) {
  static char mpi_version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length;
  cpu_set_t cores;
  MPI_Get_library_version(mpi_version, &length);
  sched_getaffinity(0, sizeof cores, &cores);
  const Machine machine = machine_inspect(true);
  return (Circumstances){.machine = machine,
                         .device = device_state(),
                         .mpi_version = mpi_version,
                         .amd = strcmp(device_backend, "hip") == 0,
                         .gtl_loaded = dl_iterate_phdr(names_gtl, NULL),
                         .ranks = rank_count(),
                         .threads = device_is_host ? device_teams() : 1,
                         .cores = CPU_COUNT(&cores)};
}

static void print_ranks(const Circumstances *job) {
  char host[MPI_MAX_PROCESSOR_NAME], gpu[MAX_LINE / 2] = "", line[2 * MAX_LINE];
  int length;
  MPI_Get_processor_name(host, &length);
  if (job->device.total)
    snprintf(gpu, sizeof gpu, " at %s, one of %d visible, %s free of %s", job->device.address,
             job->device.visible, byte_text((double)(job->device.total - job->device.used)).text,
             byte_text((double)job->device.total).text);
  snprintf(line, sizeof line, "%s, %d cores, %s%s", host, job->cores, device_name(), gpu);

  say("ranks      %d, on %d node(s)", job->ranks, (int)ranks_sum(job->machine.node_rank == 0));
  for (int rank = 0; rank < min_int(job->ranks, LISTED_RANKS); rank++) {
    char theirs[sizeof line];
    memcpy(theirs, line, sizeof line);
    MPI_Bcast(theirs, sizeof theirs, MPI_CHAR, rank, MPI_COMM_WORLD);
    say("  rank %-4d %s", rank, theirs);
  }
  if (job->ranks > LISTED_RANKS) say("  and %d more", job->ranks - LISTED_RANKS);
}

static void print_memory(const Machine *machine) {
  const int64_t unlimited = 1LL << 50; // cgroups write "none" as a huge number
  const int64_t cgroup = ranks_min(machine->cgroup_room);
  say("memory     %s", device_is_host     ? "host only"
                       : machine->fault   ? "unknown without a GPU"
                       : machine->unified ? "unified: host and GPU draw on one budget"
                                          : "not unified: host and GPU each have their own");
  say("  free for a rank, at least: %s on the node, %s in the cgroup",
      byte_text((double)ranks_min(machine->node_room)).text,
      cgroup < unlimited ? byte_text((double)cgroup).text : "no limit");
}

static void print_environment(void) {
  static const char *const always[] = {"HSA_OVERRIDE_GFX_VERSION", "HSA_XNACK",
                                       "MPICH_GPU_SUPPORT_ENABLED"};
  // Not all of Slurm's or the launcher's, which include the keys of a job.
  static const char *const prefixes[] = {"HSA_",
                                         "HIP_",
                                         "ROCR_",
                                         "ROCM_PATH=",
                                         "GPU_MAX_",
                                         "CUDA_VISIBLE_",
                                         "CUDA_MODULE_",
                                         "MPICH_",
                                         "GTL_",
                                         "FI_",
                                         "UCX_",
                                         "OMP_",
                                         "HDF5_",
                                         "OMPI_MCA_btl=",
                                         "OMPI_MCA_pml=",
                                         "OMPI_MCA_osc=",
                                         "SLURM_GPU",
                                         "SLURM_CPUS_PER_TASK=",
                                         "SLURM_MPI_TYPE=",
                                         "LD_PRELOAD=",
                                         "LOADEDMODULES="};
  say("environment of rank 0");
  for (size_t k = 0; k < sizeof always / sizeof *always; k++)
    if (!getenv(always[k])) say("  %s is not set", always[k]);
  for (char **entry = environ; *entry; entry++)
    for (size_t k = 0; k < sizeof prefixes / sizeof *prefixes; k++)
      if (strncmp(*entry, prefixes[k], strlen(prefixes[k])) == 0) say("  %s", *entry);
}

static void print_advice(const Circumstances *job) {
  for (int trap = 0; trap < TRAP_COUNT; trap++) {
    const char *advice = trap_advice(trap, job);
    const int first = (int)ranks_min(advice ? this_rank() : job->ranks);
    if (first == job->ranks) continue;
    char text[MAX_LINE];
    snprintf(text, sizeof text, "%s", advice ? advice : "");
    MPI_Bcast(text, sizeof text, MPI_CHAR, first, MPI_COMM_WORLD);
    say("advice     %s", text);
  }
}

static bool holds_its_own_places(const char *path, int64_t count) {
  Memory memory = {0};
  int64_t *values = memory_take(&memory, PURPOSE_OUTPUT, SPACE_TABLE, count, sizeof *values);
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_mpio(access, MPI_COMM_SELF, MPI_INFO_NULL);
  const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, access);
  const hid_t dataset = H5Dopen2(file, "places", H5P_DEFAULT);
  bool intact = H5Dread(dataset, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
  for (int64_t i = 0; i < count; i++) intact = intact && values[i] == i;
  H5Dclose(dataset);
  H5Fclose(file);
  H5Pclose(access);
  memory_release(&memory);
  return intact;
}

static bool check_hdf5(const char *folder) {
  enum { EACH_RANK = 1000 };
  if (ranks_max(access(folder, W_OK) != 0)) {
    say("hdf5       FAILED: cannot write in %s; name a folder on the runs' file system with "
        "--output",
        folder);
    return false;
  }
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/foreshock-doctor-%d.h5", folder, (int)ranks_max(getpid()));
  const int64_t own = EACH_RANK, start = own * this_rank(), total = own * rank_count();
  int64_t values[EACH_RANK];
  for (int i = 0; i < own; i++) values[i] = start + i;

  Hdf5File file;
  hdf5_create(&file, path);
  Dataset dataset = dataset_create(file.root, "places", VALUE_I64, 1, &total);
  dataset_write(&dataset, &start, &own, values);
  dataset_close(&dataset);
  hdf5_close(&file);
  const bool intact = ranks_min(this_rank() > 0 || holds_its_own_places(path, total));
  if (this_rank() == 0) unlink(path);
  say(intact ? "hdf5       ok: all ranks wrote one file in %s, and it read back as written"
             : "hdf5       FAILED: a file in %s did not read back as written; all nodes must share "
               "its file system, so name another folder with --output",
      folder);
  return intact;
}

static bool check_transport(TransportKind kind, bool alone) {
  const char *name = transport_name(kind);
  const char *remedy = kind == TRANSPORT_STAGED
                           ? "MPI fails even on host memory, so report this to the machine's staff"
                           : "set simulation.domain.transport = \"staged\", or use a GPU-aware MPI";
  char last_words[MAX_LINE];
  snprintf(last_words, sizeof last_words,
           "transport  %s FAILED: MPI crashed, hung or refused; %s\n%sverdict    FAILED\n", name,
           remedy,
           kind == TRANSPORT_DEVICE && !alone
               ? "transport  put was not tried; --doctor-probe put tries it alone\n"
               : "");
  const Trial trial = trial_run(kind, last_words);
  if (trial.intact)
    say("transport  %s ok: latency %.3g us, bandwidth %.3g GB/s a rank%s", name,
        1e6 * trial.latency, 1e-9 * trial.bandwidth,
        rank_count() > 1 ? "" : ", but only to itself; start more ranks");
  else
    say("transport  %s FAILED: data arrived changed; %s", name, remedy);
  return trial.intact;
}

static TransportKind transport_named(const char *name) {
  for (TransportKind kind = TRANSPORT_DEVICE; kind <= TRANSPORT_PUT; kind++)
    if (strcmp(name, transport_name(kind)) == 0) return kind;
  fail_together(STATUS_BAD_INPUT, "--doctor-probe takes device, staged or put, not '%s'", name);
}

static bool check_all(const Circumstances *job, const char *folder) {
  print_ranks(job);
  print_memory(&job->machine);
  print_environment();
  print_advice(job);
  const bool hdf5 = check_hdf5(folder);
  const int64_t without_gpu = ranks_sum(job->machine.fault != NULL);
  if (without_gpu) {
    say("gpu        FAILED on %d rank(s): %s; run under the launcher, with a GPU for each rank",
        (int)without_gpu, job->machine.fault ? job->machine.fault : "none was found");
    return false;
  }
  say("bandwidth  %.4g GB/s a rank, read plus written, in a plain copy",
      1e-9 * trial_memory_bandwidth());
  const char *reason;
  const TransportKind automatic = transport_choose(TRANSPORT_AUTO, &reason);
  say("transport  auto picks %s: %s", transport_name(automatic), reason);
  const bool staged = check_transport(TRANSPORT_STAGED, false);
  if (!device_is_host)
    say("  if this report ends without a verdict, MPI could not use GPU memory: stage instead");
  const bool device = check_transport(TRANSPORT_DEVICE, false);
  return check_transport(TRANSPORT_PUT, false) && hdf5 && staged && device;
}

Status doctor_run(const Options *options) {
  const char *probe = options->doctor_probe;
  const TransportKind probed = probe ? transport_named(probe) : TRANSPORT_AUTO;
  say("%s", version_text());
  const Circumstances job = inspect();
  if (probe) fail_if_any(job.machine.fault, "no GPU to try; see --doctor");
  const bool healthy = probe ? check_transport(probed, true)
                             : check_all(&job, options->output ? options->output : ".");
  say("verdict    %s", healthy ? "ok" : "FAILED");
  return healthy ? STATUS_FINISHED : STATUS_FAILED;
}
