#include "run/budget.h"

#include "base/ranks.h"
#include "checkpoint/checkpoint.h"

// What MPI-IO and HDF5 take once they write, and the pages of libraries first used in the loop.
// Measured with Open MPI 4.1 and HDF5 1.10.
enum { WRITING_BYTES = 2816 << 10, LOOP_BYTES = 3 << 20 };

// Bytes for one rank.
typedef struct {
  int64_t purpose[PURPOSE_COUNT], runtimes;
  int64_t host, device; // that the run has still to take
  int64_t total;
  int ranks[3];
} Forecast;

static Forecast forecast_rank(Run *run, const Deck *deck, int rank, int ranks) {
  const bool writes = deck->output.format != FORMAT_DISABLED || deck->checkpoint.keep != 0;
  const int64_t libraries = LOOP_BYTES + (writes ? WRITING_BYTES : 0);
  run_create(run, deck, rank, ranks, true);
  const Memory *memory = &run->memory;
  Forecast forecast = {
      .runtimes = run->machine.runtime_host + run->machine.runtime_device + libraries,
      .host =
          memory_in_space(memory, SPACE_PINNED) + memory_in_space(memory, SPACE_TABLE) + libraries,
      .device = memory_in_space(memory, SPACE_DEVICE),
  };
  forecast.total = forecast.runtimes;
  for (Purpose purpose = 0; purpose < PURPOSE_COUNT; purpose++)
    forecast.total += forecast.purpose[purpose] = memory_for_purpose(memory, purpose);
  for (int a = 0; a < 3; a++) forecast.ranks[a] = run->simulation.domain.ranks[a];
  memory_release(&run->memory);
  return forecast;
}

// The first limit that a forecast breaks; `what` is NULL if there is none.
typedef struct {
  const char *what;
  int64_t needed, limit;
} Shortage;

static Shortage find_shortage(const Forecast *forecast, const Deck *deck, const Machine *machine) {
  const int64_t host = forecast->host + (machine->unified ? forecast->device : 0);
  const Shortage limits[] = {
      {"simulation.memory allows", forecast->total,
       deck->memory_bytes ? deck->memory_bytes : INT64_MAX},
      {"its share of the GPU has free", forecast->device, machine->device_room},
      // An APU's device memory is the node's, but no cgroup is charged for it.
      {"its share of the node has free", host, machine->node_room},
      {"its share of the job's cgroup has free", device_is_host ? host : forecast->host,
       machine->cgroup_room},
  };
  for (size_t k = 0; k < sizeof limits / sizeof *limits; k++)
    if (limits[k].needed > limits[k].limit) return limits[k];
  return (Shortage){0};
}

// Ranks differ in their neighbours and by a cell in width. Looks at all, or at a scattered sample.
static Forecast forecast_largest(Run *run, const Deck *deck, int ranks) {
  enum { SAMPLE = 32 };
  Forecast largest = forecast_rank(run, deck, ranks - 1, ranks);
  for (int k = 0; k < min_int(ranks - 1, SAMPLE); k++) {
    const int rank = ranks <= SAMPLE ? k : (int)(hash_add(0, (uint64_t)k) % (uint64_t)ranks);
    const Forecast forecast = forecast_rank(run, deck, rank, ranks);
    if (forecast.total > largest.total) largest = forecast;
  }
  return largest;
}

// The first count from `ranks` on, and below `end`, that can share the grid; else `end`.
static int next_usable(const Deck *deck, int ranks, int end) {
  while (ranks < end && !domain_fits_ranks(deck, ranks)) ranks++;
  return ranks;
}

// Collective. Leaves a margin, since the runtimes of another job will differ a little.
static bool would_fit(Run *run, const Deck *deck, int ranks) {
  Forecast forecast = forecast_largest(run, deck, ranks);
  const int64_t margin = forecast.total / 50;
  forecast.total += margin;
  forecast.device += margin;
  return !ranks_max(find_shortage(&forecast, deck, &run->machine).what != NULL);
}

// Collective. Given as much memory for each rank as there is now; 0 if no number would do.
static int ranks_that_fit(Run *run, const Deck *deck, int too_few) {
  enum { MOST_RANKS = 1 << 15 };
  int enough = too_few;
  do {
    too_few = enough;
    enough = next_usable(deck, 2 * too_few, MOST_RANKS + 1);
    if (enough > MOST_RANKS) return 0;
  } while (!would_fit(run, deck, enough));
  while (enough - too_few > 1) {
    const int middle = (too_few + enough) / 2, usable = next_usable(deck, middle, enough);
    if (usable < enough && would_fit(run, deck, usable))
      enough = usable;
    else
      too_few = middle;
  }
  return enough;
}

static void print_forecast(const Run *run, const Deck *deck, const Forecast *forecast, bool full) {
  static const char *const purposes[] = {"particles", "fields", "exchange", "output"};
  const int *ranks = forecast->ranks;
  say("ranks      %d x %d x %d, on %s", ranks[0], ranks[1], ranks[2], device_name());
  say("memory     %s a rank from the first step to the last, for up to %.3g particles in all",
      byte_text((double)run->forecast_bytes).text, most_particles(deck, run->last_step));
  for (Purpose purpose = 0; purpose < PURPOSE_COUNT && full; purpose++)
    say("  %-13s %s", purposes[purpose], byte_text((double)forecast->purpose[purpose]).text);
  if (full) say("  %-13s %s", "runtimes", byte_text((double)forecast->runtimes).text);

  const double checkpoints = checkpoint_forecast(deck, run->last_step);
  double disk[SERIES_COUNT], total = checkpoints;
  for (Series series = 0; series < SERIES_COUNT; series++)
    total += disk[series] = series_forecast(series, deck, run->last_step);
  say("disk       %s", byte_text(total).text);
  for (Series series = 0; series < SERIES_COUNT && full; series++)
    say("  %-13s %s", series_name(series), byte_text(disk[series]).text);
  if (full) say("  %-13s %s", "checkpoints", byte_text(checkpoints).text);
}

void budget_approve(Run *run, const Deck *deck, int ranks, bool dry_run) {
  const Forecast own =
      dry_run ? forecast_largest(run, deck, ranks) : forecast_rank(run, deck, this_rank(), ranks);
  run->forecast_bytes = ranks_max(own.total);
  print_forecast(run, deck, &own, dry_run);

  const Shortage shortage = find_shortage(&own, deck, &run->machine);
  if (!ranks_max(shortage.what != NULL)) return;
  char text[512] = "", remedy[128] = "no number of ranks would do, so make the run smaller";
  const int enough = ranks_that_fit(run, deck, ranks);
  if (enough) snprintf(remedy, sizeof remedy, "%d ranks with as much memory each would do", enough);
  if (shortage.what) {
    snprintf(text, sizeof text, "the run does not fit in memory: a rank needs %s, and %s %s; %s",
             byte_text((double)shortage.needed).text, shortage.what,
             byte_text((double)shortage.limit).text, remedy);
  }
  // A dry run is often made on a login node, for other machines than this one.
  if (dry_run && !(deck->memory_bytes && run->forecast_bytes > deck->memory_bytes))
    notice("on this machine %s", text);
  else
    refuse_if_any(shortage.what, "%s", text);
}
