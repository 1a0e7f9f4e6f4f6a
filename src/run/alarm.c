#include "run/alarm.h"

#include "base/ranks.h"
#include "checkpoint/checkpoint.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

// Seconds.
static const double LOOK_EVERY = 0.1;
static const double SAVE_EVERY = 1800; // where the deck is silent
static const double TIME_TO_EXIT = 30;

static const double MOST_SAVING_SHARE = 0.05; // of the time, where the deck is silent
static const double MOST_GUESSED_SHARE = 0.1; // of a job, given up to a margin not measured
static const double SLOW_DISK = 100e6;        // bytes a second for each rank

static atomic_int caught;

static void catch_signal(int number) { caught = number; }

static double calendar_seconds(void) {
  struct timespec time;
  timespec_get(&time, TIME_UTC);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void limit_by_slurm(Alarm *alarm) {
  const char *text = getenv("SLURM_JOB_END_TIME");
  const int64_t end = ranks_max(text ? strtoll(text, NULL, 10) : 0);
  const double left = (double)ranks_min(llround(1e3 * ((double)end - alarm->start))) / 1e3;
  if (end <= 0 || left >= alarm->deadline) return;
  alarm->deadline = left;
  alarm->limit = "the approach of SLURM_JOB_END_TIME";
}

Alarm alarm_start(const Deck *deck) {
  const struct sigaction action = {.sa_handler = catch_signal, .sa_flags = SA_RESTART};
  sigaction(SIGTERM, &action, NULL);
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGUSR1, &action, NULL);
  signal(SIGXFSZ, SIG_IGN); // the write then fails, and is reported
  signal(SIGPIPE, SIG_IGN); // Ctrl-C also ends a `tee` that the log goes through

  const double limit = deck->checkpoint.limit_seconds;
  Alarm alarm = {.start = calendar_seconds(),
                 .deadline = limit > 0 ? limit : INFINITY,
                 .limit = "the approach of checkpoint.time_limit",
                 .period = 1};
  limit_by_slurm(&alarm);
  return alarm;
}

// Brings `now` up to date, and returns the signal that any rank has caught.
static int agree(Alarm *alarm) {
  double values[2] = {calendar_seconds() - alarm->start, caught};
  MPI_Allreduce(MPI_IN_PLACE, values, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  alarm->now = values[0];
  return (int)values[1];
}

void alarm_enter_loop(Alarm *alarm, int64_t step) {
  agree(alarm);
  alarm->step = step;
}

// Time enough to reach the next look, write a checkpoint and exit, with the first two doubled.
static double margin(const Alarm *alarm, const Deck *deck, int64_t step) {
  const double guess = checkpoint_bytes(deck, step) / (SLOW_DISK * rank_count());
  const double unmeasured = TIME_TO_EXIT + (alarm->saving > 0 ? 0 : 2 * guess);
  return 2 * (alarm->longest_wait + alarm->saving) +
         fmin(unmeasured, MOST_GUESSED_SHARE * fmax(alarm->deadline, 0));
}

static bool clock_wants_checkpoint(const Alarm *alarm, const Deck *deck) {
  const double once = deck->checkpoint.walltime_seconds;
  if (alarm->saved < once && alarm->now >= once) return true;
  return interval_is_never(deck->checkpoint.interval) &&
         alarm->now - alarm->saved >= fmax(SAVE_EVERY, alarm->saving / MOST_SAVING_SHARE);
}

Demand alarm_look(Alarm *alarm, const Deck *deck, int64_t step) {
  const double before = alarm->now;
  const int number = agree(alarm);
  const double wait = alarm->now - before, per_step = wait / (double)(step - alarm->step);
  alarm->longest_wait = fmax(alarm->longest_wait, wait);
  alarm->step = step;
  for (alarm->period = MOST_STEPS_UNWATCHED;
       alarm->period > 1 && per_step * (double)alarm->period > LOOK_EVERY;)
    alarm->period /= 2;

  Demand demand = {.checkpoint = clock_wants_checkpoint(alarm, deck)};
  if (alarm->now + margin(alarm, deck, step) >= alarm->deadline) demand.stop = alarm->limit;
  if (number) demand.stop = number == SIGTERM ? "SIGTERM" : number == SIGINT ? "SIGINT" : "SIGUSR1";
  return demand;
}

void alarm_begin_checkpoint(Alarm *alarm) { agree(alarm); }

// A checkpoint by the deck's interval may carry the run close to its deadline, so look again soon.
void alarm_end_checkpoint(Alarm *alarm) {
  const double before = alarm->now;
  agree(alarm);
  alarm->saved = alarm->now;
  alarm->saving = alarm->now - before;
  alarm->period = 1;
}
