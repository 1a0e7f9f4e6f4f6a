#include "run/watchdog.h"

#include "base/memory.h"
#include "base/report.h"

enum { WATCH_PERIOD = 64, NOTABLE_GROWTH = 64 << 20 };

bool watchdog_check(Watchdog *watchdog, const Deck *deck, const Machine *machine, int64_t step) {
  if (step % WATCH_PERIOD) return false;
  const Footprint now = footprint_worst(footprint_measure(0));
  if (!watchdog->started) *watchdog = (Watchdog){now, now, step, NOTABLE_GROWTH / 2, true};
  const int64_t host = now.resident - watchdog->first.resident;
  const int64_t device = now.device - watchdog->first.device;
  const int64_t growth = max_long(host, device);
  if (growth >= 2 * watchdog->reported_growth) {
    warn("%s memory has grown by %s, or %s a step", host > device ? "host" : "GPU",
         byte_text((double)growth).text,
         byte_text((double)growth / (double)(step - watchdog->first_step)).text);
    watchdog->reported_growth = growth;
  }
  watchdog->last = now;
  return deck->memory_bytes &&
         now.resident + now.device / machine->device_ranks > deck->memory_bytes;
}
