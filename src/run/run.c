#include "run/run.h"

#include "base/ranks.h"
#include "diagnostics/history.h"
#include "run/progress.h"

// Steps between looks at the device, which otherwise runs ahead of the host undisturbed.
enum { CHECK_PERIOD = BALANCE_PERIOD };

void run_create(Run *run, const Deck *deck, int rank, int ranks, bool counting) {
  run->memory = (Memory){.counting = counting};
  simulation_create(&run->simulation, &run->memory, deck, rank, ranks, run->first_step,
                    run->last_step);
  output_create(&run->output, &run->memory, &run->simulation);
}

int64_t run_particle_steps(const Run *run) {
  int64_t own;
  device_copy(&own, &run->simulation.tally->particle_steps, sizeof own);
  return ranks_sum(own);
}

Footprint run_footprint(const Run *run) {
  int64_t planned = 0;
  for (Space space = 0; space < SPACE_COUNT; space++)
    planned += memory_in_space(&run->memory, space);
  return footprint_worst(footprint_measure(planned));
}

static void write_history(Run *run) {
  Simulation *simulation = &run->simulation;
  run->census = census_take(simulation, &run->output.staging);
  simulation_check(simulation);
  const RunState state = {MPI_Wtime() - run->start_time, run_footprint(run)};
  history_write(run->folder, &run->census, &state, simulation, &run->output.staging);
}

// Writes what is due at the present step. No state with a known fault is written.
static void record(Run *run) {
  Simulation *simulation = &run->simulation;
  const Deck *deck = simulation->deck;
  const bool last = simulation->step == run->last_step;
  for (Series series = 0; series < SERIES_COUNT; series++) {
    if (!series_due(series, deck, simulation->step, last)) continue;
    stopwatch_begin(&simulation->stopwatch, STAGE_OUTPUT);
    simulation_check(simulation);
    output_write(&run->output, series, simulation, run->folder);
  }
  if (last || interval_due(deck->stats.interval, deck, simulation->step)) {
    stopwatch_begin(&simulation->stopwatch, STAGE_HISTORY);
    simulation_check(simulation);
    write_history(run);
  }
}

Status run_loop(Run *run) {
  Simulation *simulation = &run->simulation;
  device_wait();
  const double start = MPI_Wtime();
  Progress progress = progress_start(run);
  record(run);
  Status status = STATUS_FINISHED;
  while (simulation->step < run->last_step && status == STATUS_FINISHED) {
    simulation_step(simulation);
    record(run);
    const bool check = simulation->step % CHECK_PERIOD == 0;
    if (check) simulation_check(simulation);
    progress_report(&progress, run, check);
    if (watchdog_check(&run->watchdog, simulation->deck, &run->machine, simulation->step))
      status = STATUS_RESUMABLE;
  }
  stopwatch_collect(&simulation->stopwatch);
  run->loop_seconds = MPI_Wtime() - start;
  return status;
}
