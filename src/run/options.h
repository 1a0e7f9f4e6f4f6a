// The command line.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  const char *deck;             // NULL only with `keys`, `doctor` or `doctor_probe`
  const char *output;           // NULL for the default
  const char *pgen;             // a generator's source or module, or NULL
  const char *const *overrides; // "KEY=VALUE", in the order given
  int override_count;
  int64_t steps; // -1 for no limit
  int ranks;     // to forecast for; 0 for the job's own
  bool restart, overwrite, dry_run, doctor, keys;
  const char *doctor_probe; // the only transport for the doctor to try, or NULL
} Options;

// Collective. Ends the program after --help or --version, or a mistake.
Options options_parse(int argc, char **argv);
