// --restart: which checkpoint to go on from, and whether the deck may. Every call is collective,
// and nothing on the disk changes before resume_commit.
#pragma once

#include "run/run.h"

typedef struct {
  Path path;
  Header header;
  Deck saved;
  int64_t passed_over;   // the step of the oldest damaged checkpoint; INT64_MAX for none
  double header_seconds; // that reading it took
} Resume;

typedef enum { RESUME_FROM_START, RESUME_FROM_CHECKPOINT, RESUME_NOTHING_LEFT } ResumePoint;

// Finds the newest checkpoint not yet passed over, and fits `deck` and the run's first step to it.
// Ends the program if the deck has unsafe edits, or if going on could lose an earlier run.
ResumePoint resume_choose(Resume *resume, Run *run, Deck *deck);

// Starts the simulation with the checkpoint's state. False if that turns out to be damaged.
bool resume_load(Resume *resume, Run *run);

// Reports the edits, and drops the output that the run is about to write again.
void resume_commit(const Resume *resume, Run *run);
