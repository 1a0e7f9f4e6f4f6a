#include "run/stopwatch.h"

const char *stage_name(Stage stage) {
  static const char *const names[STAGE_COUNT] = {"particles",  "exchange", "settle",
                                                 "fields",     "balance",  "history",
                                                 "histograms", "output",   "checkpoint"};
  return names[stage];
}

static void stamp(Stopwatch *stopwatch, Stage stage) {
  stopwatch->stage[stopwatch->stamps] = stage;
  device_stamp(stopwatch->stamps++);
}

void stopwatch_begin(Stopwatch *stopwatch, Stage stage) {
  if (stopwatch->stamps && stopwatch->stage[stopwatch->stamps - 1] == stage) return;
  if (stopwatch->stamps == DEVICE_STAMPS - 1) stopwatch_collect(stopwatch);
  stamp(stopwatch, stage);
}

void stopwatch_collect(Stopwatch *stopwatch) {
  const int last = stopwatch->stamps;
  if (last == 0) return;
  device_stamp(last);
  device_wait();
  for (int s = 0; s < last; s++)
    stopwatch->seconds[stopwatch->stage[s]] += device_seconds_between(s, s + 1);
  stopwatch->stamps = 0;
  stamp(stopwatch, stopwatch->stage[last - 1]);
}
