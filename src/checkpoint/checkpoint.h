// Checkpoints: the whole state of a run in one file, whatever its ranks, back end and precision.
// docs/restart.md gives the format. Calls that touch a file are collective.
#pragma once

#include "base/files.h"
#include "diagnostics/output.h"

enum { MAX_SAVED_DECK = 60000 }; // bytes; a resolved deck with the longest lists takes a third

typedef struct {
  Gathered gathered;
  uint64_t checksum; // of its sums
} SavedAverage;

// Which generator made a checkpoint, beyond the name in its deck. The earliest ones do not say.
typedef struct {
  bool known;
  uint64_t digest;
  int64_t loaded; // 1 if it came from --pgen
} Origin;

// All of the state but fields and particles.
typedef struct {
  int64_t version, step, species;
  Travel travel;
  Supply supply;
  Flows flows;
  double initial_energy; // see Ledger
  double half_range[MAX_SPECIES];
  FrontFit front_fit;
  SavedAverage averages[MAX_SPECIES][MAX_HISTOGRAMS];
  int64_t particles[MAX_SPECIES];
  int64_t parts, real_bytes; // the ranks that wrote it, and their precision
  uint64_t field_checksum[FIELD_COMPONENTS], load_checksum;
  char deck[MAX_SAVED_DECK];
  Origin origin;
} Header;

typedef struct {
  Header header;
  int64_t *load; // on the device: the particles in each of this rank's planes along x
  int *counts;   // on the host, of every list
} CheckpointWriter;

void checkpoint_writer_create(CheckpointWriter *writer, Memory *memory,
                              const Simulation *simulation);

// The file appears once it is whole and on the disk.
void checkpoint_write(CheckpointWriter *writer, const char *path, const Simulation *simulation,
                      const Output *output);

typedef enum {
  FLAW_NONE,
  FLAW_AVERAGES,
  FLAW_PARTICLES,
  FLAW_FIELDS,
  FLAW_HEADER,
  FLAW_UNREADABLE,
} Flaw;

const char *flaw_text(Flaw flaw);

// Also gives the deck as it was saved. Ends the run if the file is whole but not for this build.
Flaw checkpoint_read_header(const char *path, Header *header, Deck *saved);

// For a deck with the saved generator's name. Warns if its source differs, and ends the program if
// a built-in generator would take the place of another that was loaded.
void checkpoint_admit_generator(const Header *header, const Deck *deck);

// Gives `deck`, whose box may be longer, the injector's edge and the window of the saved run.
void checkpoint_carry_travel(Deck *deck, const Deck *saved, int64_t step);

// In place of simulation_start and simulation_load. After a flaw, only simulation_stop is of use.
Flaw checkpoint_load(const char *path, const Header *header, const Deck *saved,
                     Simulation *simulation, Output *output);

// Bytes of the checkpoint at a step, at most.
double checkpoint_bytes(const Deck *deck, int64_t step);

// The most disk that checkpoints take at any time up to `last_step`, in bytes.
double checkpoint_forecast(const Deck *deck, int64_t last_step);
