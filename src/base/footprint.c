#include "base/footprint.h"

#include "backend/device.h"
#include "base/ranks.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_TEXT = 8192 };

// Empty where the file cannot be read.
static void read_text(const char *folder, const char *name, char text[MAX_TEXT]) {
  char path[MAX_TEXT + 64];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  const int file = open(path, O_RDONLY);
  text[file < 0 ? 0 : max_long(read(file, text, MAX_TEXT - 1), 0)] = '\0';
  if (file >= 0) close(file);
}

// The number after `label` in a file; 0 where there is none.
static int64_t read_number(const char *folder, const char *name, const char *label) {
  char text[MAX_TEXT];
  read_text(folder, name, text);
  const char *found = strstr(text, label);
  return found ? strtoll(found + strlen(label), NULL, 10) : 0;
}

Footprint footprint_measure(int64_t planned) {
  const DeviceState device = device_state();
  return (Footprint){.resident = 1024 * read_number("/proc/self", "status", "VmRSS:"),
                     .peak_resident = 1024 * read_number("/proc/self", "status", "VmHWM:"),
                     .device = device.used,
                     .device_free = device.total - device.used,
                     .planned = planned,
                     .node_available = 1024 * read_number("/proc", "meminfo", "MemAvailable:")};
}

Footprint footprint_worst(Footprint footprint) {
  footprint.node_available *= -1, footprint.device_free *= -1;
  MPI_Allreduce(MPI_IN_PLACE, &footprint, sizeof footprint / sizeof(int64_t), MPI_INT64_T, MPI_MAX,
                MPI_COMM_WORLD);
  footprint.node_available *= -1, footprint.device_free *= -1;
  return footprint;
}

// Slurm sites run both versions of cgroups. The page cache can be reclaimed, so it does not count.
int64_t cgroup_room(void) {
  static const struct {
    const char *marker, *root, *limit, *used;
  } versions[] = {{"0::", "/sys/fs/cgroup", "memory.max", "anon "},
                  {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "}};
  char groups[MAX_TEXT], folder[MAX_TEXT];
  read_text("/proc/self", "cgroup", groups);
  int64_t room = INT64_MAX;
  for (int v = 0; v < 2; v++) {
    const char *group = strstr(groups, versions[v].marker);
    if (!group) continue;
    group += strlen(versions[v].marker);
    snprintf(folder, sizeof folder, "%s%.*s", versions[v].root, (int)strcspn(group, "\n"), group);
    for (; strlen(folder) >= strlen(versions[v].root); *strrchr(folder, '/') = '\0') {
      const int64_t limit = read_number(folder, versions[v].limit, "");
      if (limit > 0)
        room = min_long(room, limit - read_number(folder, "memory.stat", versions[v].used));
    }
  }
  return room;
}
