// usage: judge_memory UNIFIED CAP   Reads one look a line, as "RESIDENT GPU_USED GPU_FREE NODE_FREE
// CGROUP_FREE" in bytes, ten steps apart, and prints what the watchdog of a lone rank finds.
#include "run/watchdog.h"

#include <stdlib.h>

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  const Machine machine = {.node_ranks = 1, .device_ranks = 1, .unified = argv[1][0] == '1'};
  Watchdog watchdog = {0};
  char line[256];
  for (int look = 0; fgets(line, sizeof line, stdin); look++) {
    char *rest = line;
    int64_t value[5];
    for (int k = 0; k < 5; k++) value[k] = strtoll(rest, &rest, 10);
    const Footprint now = {.resident = value[0],
                           .device = value[1],
                           .device_free = value[2],
                           .node_available = value[3]};
    const Finding finding =
        watchdog_judge(&watchdog, &machine, &now, strtoll(argv[2], NULL, 10), value[4], 10 * look);
    if (finding.level >= WATCH_WARN) printf("%d %s\n", look, finding.text);
    if (finding.level == WATCH_STOP) break;
  }
  return 0;
}
