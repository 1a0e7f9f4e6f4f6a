#include "run/progress.h"

#include "base/ranks.h"

#include <inttypes.h>

Progress progress_start(const Run *run) {
  const double now = MPI_Wtime();
  return (Progress){now, now, run->simulation.step, 0};
}

// Lines come every 2 s at first, and thin out to one in 5 minutes, so that logs stay short.
static bool clock_says_so(const Progress *progress) {
  const double now = MPI_Wtime();
  const double pause = fmin(fmax((now - progress->start_time) / 10, 2), 300);
  return ranks_max(now - progress->time >= pause);
}

// As the tracker last saw it; empty until there is one.
static Path shock_text(const Run *run) {
  const Shock *shock = &run->output.tracker.shock;
  if (shock->front == 0) return path_of("%s", "");
  return path_of("  shock at x = %.5g, speed %.3g, compression %.2f",
                 shock_position(shock, run->simulation.deck), shock->speed, shock->compression);
}

void progress_report(Progress *progress, const Run *run, bool may_read_clock) {
  const Deck *deck = run->simulation.deck;
  const int64_t step = run->simulation.step, interval = deck->progress_interval;
  const bool due = interval ? step % interval == 0 : may_read_clock && clock_says_so(progress);
  if (!due && step < run->last_step) return;

  const int64_t particle_steps = run_particle_steps(run);
  const double now = MPI_Wtime(), seconds = now - progress->time;
  const double steps = (double)(step - progress->step);
  const double moved = (double)(particle_steps - progress->particle_steps);
  // Steps cost more as the plasma grows.
  const double growth = plasma_length(deck, run->last_step) / plasma_length(deck, step);
  const int64_t left =
      llround(seconds / steps * (double)(run->last_step - step) * (1 + growth) / 2);
  say("step %" PRId64 " of %" PRId64 " (%3.0f%%)  t = %-9.6g %9.3g particles  %8.3f ms/step  "
      "%9.3g particle-steps/s  %" PRId64 ":%02d:%02d left%s",
      step, run->last_step, 100.0 * (double)step / (double)run->last_step, (double)step * deck->dt,
      moved / steps, 1e3 * seconds / steps, moved / seconds, left / 3600, (int)(left / 60 % 60),
      (int)(left % 60), shock_text(run).text);
  *progress = (Progress){progress->start_time, now, step, particle_steps};
}
