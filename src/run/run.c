#include "run/run.h"

#include "base/ranks.h"
#include "diagnostics/history.h"
#include "run/folder.h"
#include "run/progress.h"
#include "run/window.h"

#include <inttypes.h>

void run_create(Run *run, const Deck *deck, int rank, int ranks, bool counting) {
  run->memory = (Memory){.counting = counting};
  simulation_create(&run->simulation, &run->memory, deck, rank, ranks, run->first_step,
                    run->last_step);
  output_create(&run->output, &run->memory, &run->simulation);
  checkpoint_writer_create(&run->checkpoint, &run->memory, &run->simulation);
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

void run_write_history(Run *run) {
  Simulation *simulation = &run->simulation;
  run->census = census_take(simulation, &run->output.staging);
  simulation_check(simulation);
  const Shock shock = tracker_look(&run->output.tracker, simulation);
  const RunState state = {MPI_Wtime() - run->start_time, run_footprint(run), shock,
                          energy_error(&run->output.ledger, &run->census, simulation)};
  energy_notice_escape(&run->output.ledger, &run->census, simulation);
  history_write(run->folder, &run->census, &state, simulation, &run->output.staging);
}

static void write_dumps(Run *run, bool last) {
  Simulation *simulation = &run->simulation;
  bool screened = false;
  output_observe(&run->output, simulation, last);
  for (Series series = 0; series < SERIES_COUNT; series++) {
    if (!series_due(series, simulation->deck, simulation->step, last)) continue;
    stopwatch_begin(&simulation->stopwatch, STAGE_OUTPUT);
    if (!screened) simulation_screen(simulation);
    screened = true;
    output_write(&run->output, series, simulation, run->folder);
  }
}

static void write_checkpoint(Run *run) {
  Simulation *simulation = &run->simulation;
  const StepFiles files = checkpoints_in(run->folder, simulation->deck->checkpoint.write_path);
  stopwatch_begin(&simulation->stopwatch, STAGE_CHECKPOINT);
  simulation_screen(simulation);
  alarm_begin_checkpoint(&run->alarm);
  history_flush(run->folder);
  checkpoint_write(&run->checkpoint, step_file(&files, simulation->step).text, simulation,
                   &run->output);
  folder_prune(run->folder, simulation->deck, simulation->step);
  alarm_end_checkpoint(&run->alarm);
}

// After the dumps of a step. The checkpoint comes last, so that one vouches for all output up to
// its step. No state with a known fault is written.
static void write_row_and_checkpoint(Run *run, Demand demand, bool last) {
  Simulation *simulation = &run->simulation;
  const Deck *deck = simulation->deck;
  const int64_t step = simulation->step;
  if (last || demand.stop || interval_due(deck->stats.interval, deck, step)) {
    stopwatch_begin(&simulation->stopwatch, STAGE_HISTORY);
    simulation_check(simulation);
    run_write_history(run);
  }
  const bool scheduled = step > 0 && interval_due(deck->checkpoint.interval, deck, step);
  if (demand.stop || (deck->checkpoint.keep != 0 && (last || scheduled || demand.checkpoint)))
    write_checkpoint(run);
}

// Between these looks the device runs ahead of the host undisturbed.
static Demand look_around(Run *run) {
  const Simulation *simulation = &run->simulation;
  Demand demand = {0};
  if (alarm_is_due(&run->alarm, simulation->step)) {
    simulation_check(simulation);
    demand = alarm_look(&run->alarm, simulation->deck, simulation->step);
  }
  if (watchdog_check(&run->watchdog, simulation->deck, &run->machine, simulation->step))
    demand.stop = "a shortage of memory";
  return demand;
}

Status run_loop(Run *run, bool resumed) {
  Simulation *simulation = &run->simulation;
  device_wait();
  const double start = MPI_Wtime();
  Progress progress = progress_start(run);
  Demand demand = {0};
  alarm_enter_loop(&run->alarm, simulation->step);
  if (!resumed) {
    write_dumps(run, run->last_step == 0);
    write_row_and_checkpoint(run, demand, run->last_step == 0);
  }
  while (simulation->step < run->last_step && !demand.stop) {
    simulation_step(simulation);
    const bool last = simulation->step == run->last_step;
    write_dumps(run, last);
    if (tracker_due(simulation))
      window_aim(simulation, tracker_look(&run->output.tracker, simulation).front);
    demand = last ? (Demand){0} : look_around(run);
    write_row_and_checkpoint(run, demand, last);
    progress_report(&progress, run, simulation->step % MOST_STEPS_UNWATCHED == 0);
  }
  stopwatch_collect(&simulation->stopwatch);
  run->loop_seconds = MPI_Wtime() - start;
  if (!demand.stop) return STATUS_FINISHED;
  notice("stopped by %s at step %" PRId64 ", with a checkpoint; continue with --restart",
         demand.stop, simulation->step);
  return STATUS_RESUMABLE;
}
