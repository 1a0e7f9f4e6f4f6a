#include "run/job.h"

#include "base/ranks.h"
#include "generator/load.h"
#include "run/budget.h"
#include "run/folder.h"
#include "run/overview.h"
#include "run/resume.h"
#include "run/summary.h"
#include "run/version.h"

static void print_deck(FILE *file, const void *deck) { deck_write(deck, file); }

static void create(Run *run, const Deck *deck) {
  run_create(run, deck, this_rank(), rank_count(), false);
}

static void destroy(Run *run) {
  simulation_stop(&run->simulation);
  memory_release(&run->memory);
}

// An earlier run's files go only once the new one stands ready.
static void start_afresh(Run *run, const Deck *deck, const Options *options) {
  if (!options->restart) folder_lock(run->folder, deck);
  if (!options->restart && !options->overwrite && folder_holds_run(run->folder, deck))
    fail_together(STATUS_BAD_INPUT,
                  "%s%s holds an earlier run. Continue it with --restart, replace it with "
                  "--overwrite, or choose another folder with --output",
                  run->folder, *deck->checkpoint.write_path ? " or checkpoint.write_path" : "");
  const double start = MPI_Wtime();
  create(run, deck);
  simulation_start(&run->simulation);
  simulation_load(&run->simulation);
  simulation_screen(&run->simulation);
  run->load_seconds = MPI_Wtime() - start;
  folder_rewind(run->folder, deck, -1);
}

// False if the checkpoint turns out to be damaged.
static bool start_from_checkpoint(Run *run, const Deck *deck, Resume *resume) {
  create(run, deck);
  const double start = MPI_Wtime();
  if (!resume_load(resume, run)) {
    destroy(run);
    return false;
  }
  run->load_seconds = MPI_Wtime() - start + resume->header_seconds;
  resume_commit(resume, run);
  return true;
}

static Status run_to_the_end(Run *run, const Deck *deck, bool resumed) {
  const Transport *transport = &run->simulation.exchange.transport;
  if (rank_count() > 1)
    say("transport  %s: %s", transport_name(transport->kind), transport->reason);
  folder_write_text(run->folder, "deck.txt", print_deck, deck);
  const Status status = run_loop(run, resumed);
  summary_write(run, status);
  destroy(run);
  return status;
}

Status job_run(const Options *options) {
  static Deck as_read, deck;
  static Run run;
  static Resume resume;
  run.start_time = MPI_Wtime();
  resume.passed_over = INT64_MAX;

  const int ranks = options->ranks ? options->ranks : rank_count();
  if (options->pgen) generator_load(options->pgen);
  deck_read(&as_read, options->deck, options->overrides, options->override_count, ranks);
  run.folder = options->output ? options->output : as_read.name;
  run.last_step = options->steps < 0 ? as_read.steps : min_long(options->steps, as_read.steps);
  if (!options->dry_run) run.alarm = alarm_start(&as_read);

  run.machine = machine_inspect(!options->dry_run);
  fail_if_any(run.machine.fault,
              "no GPU to run on: %s. Ask the launcher for one per rank, or build with "
              "-D FORESHOCK_BACKEND=cpu",
              run.machine.fault);
  // The forecast must count what the compiler has left in memory.
  if (generator_compile_kernels(&as_read, options->dry_run))
    run.machine = machine_inspect(!options->dry_run);
  say("%s", version_text());
  if (options->pgen) say("generator  %s, from %s", as_read.pgen, options->pgen);
  if (options->restart && !options->dry_run) folder_lock(run.folder, &as_read);

  // Memory is planned from the first step on, so each damaged checkpoint means a new plan.
  for (bool first_plan = true;; first_plan = false) {
    deck = as_read;
    const ResumePoint point =
        options->restart ? resume_choose(&resume, &run, &deck) : RESUME_FROM_START;
    if (point == RESUME_NOTHING_LEFT) return STATUS_FINISHED;
    if (first_plan) overview_print(&deck);
    budget_approve(&run, &deck, ranks, options->dry_run);
    if (options->dry_run) return STATUS_FINISHED;
    if (point == RESUME_FROM_START) start_afresh(&run, &deck, options);
    if (point == RESUME_FROM_START || start_from_checkpoint(&run, &deck, &resume))
      return run_to_the_end(&run, &deck, point == RESUME_FROM_CHECKPOINT);
  }
}
