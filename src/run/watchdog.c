#include "run/watchdog.h"

#include "base/memory.h"
#include "base/ranks.h"
#include "base/report.h"

// Steps between looks: few at the start and while anything rises.
enum { CALM_PERIOD = 64, ALERT_PERIOD = 4, ALERT_LOOKS = 16 };

enum { MIB = 1 << 20, LEAST_LEAK = 4 * MIB };

// Other jobs move the GPU's and the node's figures too, so those need more evidence.
static const struct {
  const char *name;
  int64_t noise;   // a smaller rise waits until it has added up
  int least_rises; // of a leak
  int64_t notable; // growth that is worth a warning,
  double share;    // if it is also this share of the room that is left
  int64_t reserve; // for writing a checkpoint
} RULES[] = {
    [GAUGE_HOST] = {"host memory", MIB / 4, 4, 16 * MIB, 0, 16 * MIB},
    [GAUGE_GPU] = {"GPU memory in use by all processes", MIB / 4, 10, 64 * MIB, 0, 64 * MIB},
    [GAUGE_NODE] = {"the node's memory in use by all jobs and drivers", 16 * MIB, 10, 256 * MIB,
                    0.5, 256 * MIB},
};

// What is left, in the gauge's own terms, under the nearest limit.
typedef struct {
  int64_t used, room;
  const char *limit;
} Reading;

static void consider_limit(Reading *reading, int64_t room, const char *limit) {
  if (room < reading->room) *reading = (Reading){reading->used, room, limit};
}

static Reading read_gauge(GaugeKind kind, const Watchdog *watchdog, const Machine *machine,
                          const Footprint *now, int64_t cap, int64_t cgroup) {
  const int sharing = machine->device_ranks;
  Reading reading = {-now->node_available, now->node_available, "the node"};
  if (kind == GAUGE_HOST) {
    reading = (Reading){now->resident, now->node_available / machine->node_ranks, "the node"};
    consider_limit(&reading, cgroup / machine->node_ranks, "the job's cgroup");
    // What has come onto the GPU since the start may be another job's.
    const int64_t device = min_long(now->device, watchdog->gauge[GAUGE_GPU].first) / sharing;
    if (cap) consider_limit(&reading, cap - now->resident - device, "simulation.memory");
  }
  if (kind == GAUGE_GPU) {
    reading = (Reading){now->device, now->device_free, "the GPU"};
    if (machine->unified) consider_limit(&reading, now->node_available, "the node");
    if (cap && cap < INT64_MAX / sharing)
      consider_limit(&reading, (cap - now->resident) * sharing - now->device, "simulation.memory");
  }
  return reading;
}

static void note_rise(Gauge *gauge, int64_t used) {
  int64_t rise = used - gauge->high;
  gauge->high = used;
  gauge->rises++;
  for (int k = 0; k < 3; k++) {
    const int64_t smaller = min_long(rise, gauge->largest_rise[k]);
    gauge->largest_rise[k] = max_long(rise, gauge->largest_rise[k]);
    rise = smaller;
  }
}

static Finding judge_gauge(Gauge *gauge, GaugeKind kind, Reading reading, int64_t step) {
  if (reading.used < gauge->high + RULES[kind].noise) return (Finding){.level = WATCH_CALM};
  note_rise(gauge, reading.used);
  const int64_t growth = gauge->high - gauge->first;
  const int64_t steady = growth - gauge->largest_rise[0] - gauge->largest_rise[1];
  Finding finding = {.level = WATCH_RISING};
  if (gauge->rises < RULES[kind].least_rises || steady < LEAST_LEAK) return finding;

  if (steady >= max_long(RULES[kind].notable, 2 * gauge->reported) &&
      (double)steady >= RULES[kind].share * (double)reading.room)
    finding.level = WATCH_WARN;
  if (reading.room < RULES[kind].reserve + 3 * gauge->largest_rise[2]) finding.level = WATCH_STOP;
  if (finding.level == WATCH_RISING) return finding;

  const double rate = (double)(steady - gauge->reported) / (double)(step - gauge->reported_step);
  snprintf(finding.text, sizeof finding.text,
           "%s has grown by %s and climbs by %s a step; %s has %s left%s", RULES[kind].name,
           byte_text((double)growth).text, byte_text(rate).text, reading.limit,
           byte_text((double)max_long(reading.room, 0)).text,
           finding.level == WATCH_STOP ? ", so the run stops" : "");
  gauge->reported = steady;
  gauge->reported_step = step;
  return finding;
}

Finding watchdog_judge(Watchdog *watchdog, const Machine *machine, const Footprint *now,
                       int64_t cap, int64_t cgroup, int64_t step) {
  Finding worst = {.level = watchdog->looks < ALERT_LOOKS ? WATCH_RISING : WATCH_CALM};
  for (GaugeKind kind = 0; kind < GAUGE_COUNT; kind++) {
    Gauge *gauge = &watchdog->gauge[kind];
    const Reading reading = read_gauge(kind, watchdog, machine, now, cap, cgroup);
    if (watchdog->looks == 0)
      *gauge = (Gauge){.first = reading.used, .high = reading.used, .reported_step = step};
    const Finding finding = judge_gauge(gauge, kind, reading, step);
    if (finding.level > worst.level) worst = finding;
  }
  if (watchdog->looks++ == 0) watchdog->first_step = step;
  return worst;
}

bool watchdog_check(Watchdog *watchdog, const Deck *deck, const Machine *machine, int64_t step) {
  if (step < watchdog->next_step) return false;
  const Footprint now = footprint_measure(0);
  Finding finding =
      watchdog_judge(watchdog, machine, &now, deck->memory_bytes, cgroup_room(), step);
  struct {
    int level, rank;
  } worst = {(int)finding.level, this_rank()};
  MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_2INT, MPI_MAXLOC, MPI_COMM_WORLD);
  watchdog->next_step = step + (worst.level == WATCH_CALM ? CALM_PERIOD : ALERT_PERIOD);

  // Ranks that leak alike would each warn in turn, so warnings thin out as the run goes on.
  if (worst.level < WATCH_WARN || (worst.level == WATCH_WARN && step < watchdog->quiet_until))
    return false;
  watchdog->quiet_until = step + (step - watchdog->first_step) / 2;
  MPI_Bcast(finding.text, sizeof finding.text, MPI_CHAR, worst.rank, MPI_COMM_WORLD);
  warn("at step %lld on rank %d, %s. Foreshock takes no memory in its loop, so suspect MPI or the "
       "GPU runtime: try simulation.domain.transport = \"staged\", and --doctor",
       (long long)step, worst.rank, finding.text);
  return worst.level == WATCH_STOP;
}
