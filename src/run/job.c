#include "run/job.h"

#include "base/ranks.h"
#include "run/budget.h"
#include "run/folder.h"
#include "run/overview.h"
#include "run/summary.h"
#include "run/version.h"

static void print_deck(FILE *file, const void *deck) { deck_write(deck, file); }

Status job_run(const Options *options) {
  static Deck deck;
  static Run run;
  run.start_time = MPI_Wtime();

  const int ranks = options->ranks ? options->ranks : rank_count();
  deck_read(&deck, options->deck, options->overrides, options->override_count, ranks);
  run.folder = options->output ? options->output : deck.name;
  run.last_step = options->steps < 0 ? deck.steps : min_long(options->steps, deck.steps);

  run.machine = machine_inspect(!options->dry_run);
  fail_if_any(run.machine.fault,
              "no GPU to run on: %s. Ask the launcher for one per rank, or build with "
              "-D FORESHOCK_BACKEND=cpu",
              run.machine.fault);
  say("%s", version_text());
  overview_print(&deck);
  budget_approve(&run, &deck, ranks, options->dry_run);
  if (options->dry_run) return STATUS_FINISHED;

  folder_claim(run.folder, options->overwrite);
  folder_write_text(run.folder, "deck.txt", print_deck, &deck);
  run_create(&run, &deck, this_rank(), ranks, false);
  const Transport *transport = &run.simulation.exchange.transport;
  if (ranks > 1) say("transport  %s: %s", transport_name(transport->kind), transport->reason);
  simulation_start(&run.simulation);
  simulation_load(&run.simulation);

  const Status status = run_loop(&run);
  summary_write(&run, status);
  simulation_stop(&run.simulation);
  memory_release(&run.memory);
  return status;
}
