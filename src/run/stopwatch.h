// Time per stage, by stamps in the device's queue, so that timing makes the host wait for nothing.
#pragma once

#include "backend/device.h"

typedef enum {
  STAGE_PARTICLES,
  STAGE_EXCHANGE,
  STAGE_SETTLE, // injection, and moves between tiles
  STAGE_FIELDS,
  STAGE_BALANCE,
  STAGE_HISTORY,
  STAGE_HISTOGRAMS, // counting them; writing them is output
  STAGE_OUTPUT,
  STAGE_CHECKPOINT,
  STAGE_COUNT
} Stage;

typedef struct {
  double seconds[STAGE_COUNT];
  int stamps;
  Stage stage[DEVICE_STAMPS]; // that began at each stamp
} Stopwatch;

const char *stage_name(Stage stage);

// Ends one stage and begins another.
void stopwatch_begin(Stopwatch *stopwatch, Stage stage);

// Waits for the device, and brings `seconds` up to date.
void stopwatch_collect(Stopwatch *stopwatch);
