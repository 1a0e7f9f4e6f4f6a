// What the clock and signals ask of a run. The ranks look together, so they always agree: every
// step where steps are slow, and every MOST_STEPS_UNWATCHED where they are fast.
#pragma once

#include "deck/deck.h"
#include "grid/domain.h"

enum { MOST_STEPS_UNWATCHED = BALANCE_PERIOD };

// Times are in seconds since the job started.
typedef struct {
  double start;         // by this rank's calendar clock
  double deadline;      // infinite for none
  const char *limit;    // what set it
  double now;           // at the last look
  int64_t step, period; // of the last look, and between looks
  double longest_wait;  // between two looks
  double saved;         // when the last checkpoint was done
  double saving;        // how long it took; 0 before the first
} Alarm;

typedef struct {
  bool checkpoint;
  const char *stop; // why the run must stop, or NULL
} Demand;

// Collective. From here on SIGTERM, SIGINT and SIGUSR1 only ask for a stop.
Alarm alarm_start(const Deck *deck);

static inline bool alarm_is_due(const Alarm *alarm, int64_t step) {
  return step % alarm->period == 0;
}

// These are collective, and best called with the device idle.
void alarm_enter_loop(Alarm *alarm, int64_t step);
Demand alarm_look(Alarm *alarm, const Deck *deck, int64_t step);
void alarm_begin_checkpoint(Alarm *alarm);
void alarm_end_checkpoint(Alarm *alarm);
