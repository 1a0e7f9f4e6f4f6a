#include "base/ranks.h"
#include "deck/parse.h"
#include "doctor/doctor.h"
#include "generator/load.h"
#include "run/job.h"

#include <mpi.h>

static void list_keys(const char *pgen) {
  if (pgen) generator_load(pgen);
  if (this_rank() > 0) return;
  if (pgen)
    deck_write_problem_reference(loaded_problem, stdout);
  else
    deck_write_reference(stdout);
}

int main(int argc, char **argv) {
  int threading;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  const Options options = options_parse(argc, argv);
  if (options.keys) {
    list_keys(options.pgen);
    finish(STATUS_FINISHED);
  }
  finish(options.doctor || options.doctor_probe ? doctor_run(&options) : job_run(&options));
}
