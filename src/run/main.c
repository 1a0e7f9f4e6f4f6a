#include "doctor/doctor.h"
#include "run/job.h"

#include <mpi.h>

int main(int argc, char **argv) {
  int threading;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  const Options options = options_parse(argc, argv);
  finish(options.doctor || options.doctor_probe ? doctor_run(&options) : job_run(&options));
}
