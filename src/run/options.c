#include "run/options.h"

#include "base/ranks.h"
#include "base/report.h"
#include "run/version.h"

#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OVERRIDES = 512 };

static const char help[] =
    "Usage: foreshock DECK [options]\n"
    "\n"
    "Runs the particle-in-cell simulation that DECK describes, alone or under mpirun or srun.\n"
    "\n"
    "  --set KEY=VALUE  override a key of the deck; may be repeated. For example:\n"
    "                     --set setup.Btheta=45 --set 'grid.resolution=[512,16]'\n"
    "                     --set particles.species.2.mass=400\n"
    "  --pgen FILE      use the problem generator in FILE: a .c source, or a built module\n"
    "  --output DIR     the run's folder (default: ./<simulation.name>)\n"
    "  --steps N        end the run when the step counter reaches N\n"
    "  --restart        continue from the newest whole checkpoint in the run's folder\n"
    "  --overwrite      replace the files of an earlier run in that folder\n"
    "  --dry-run        check the deck and print the physics and the forecast; write nothing\n"
    "  --ranks N        with --dry-run: forecast for N ranks\n"
    "  --doctor         check this machine's MPI and GPU set-up; needs no deck\n"
    "  --keys           list every key of a deck; with --pgen, those of that generator\n"
    "  --version        print the version and how the program was built\n"
    "  --help           print this text\n"
    "\n"
    "Entity's -input DECK works too, and -continue, -resume and -checkpoint mean --restart.\n"
    "\n"
    "Exit status: 0 finished; 1 failed; 2 bad deck or command line; 3 stopped early at a\n"
    "checkpoint, to be continued with --restart.";

enum {
  OPTION_DECK = 1, // what getopt returns for an argument that is no option
  OPTION_SET,
  OPTION_OUTPUT,
  OPTION_STEPS,
  OPTION_RESTART,
  OPTION_OVERWRITE,
  OPTION_DRY_RUN,
  OPTION_RANKS,
  OPTION_PGEN,
  OPTION_DOCTOR,
  OPTION_DOCTOR_PROBE,
  OPTION_KEYS,
  OPTION_VERSION,
  OPTION_HELP,
};

static const struct option known_options[] = {
    {"input", required_argument, NULL, OPTION_DECK},
    {"set", required_argument, NULL, OPTION_SET},
    {"output", required_argument, NULL, OPTION_OUTPUT},
    {"steps", required_argument, NULL, OPTION_STEPS},
    {"restart", no_argument, NULL, OPTION_RESTART},
    {"continue", no_argument, NULL, OPTION_RESTART},
    {"resume", no_argument, NULL, OPTION_RESTART},
    {"checkpoint", no_argument, NULL, OPTION_RESTART},
    {"overwrite", no_argument, NULL, OPTION_OVERWRITE},
    {"dry-run", no_argument, NULL, OPTION_DRY_RUN},
    {"ranks", required_argument, NULL, OPTION_RANKS},
    {"pgen", required_argument, NULL, OPTION_PGEN},
    {"doctor", no_argument, NULL, OPTION_DOCTOR},
    {"doctor-probe", required_argument, NULL, OPTION_DOCTOR_PROBE},
    {"keys", no_argument, NULL, OPTION_KEYS},
    {"version", no_argument, NULL, OPTION_VERSION},
    {"help", no_argument, NULL, OPTION_HELP},
    {"h", no_argument, NULL, OPTION_HELP},
    {0},
};

#define REFUSE(...) fail_together(STATUS_BAD_INPUT, __VA_ARGS__)

// As in a deck, 1e6 is a whole number.
static int64_t parse_count(const char *option, const char *text, double min, double max) {
  char *end;
  const double count = strtod(text, &end);
  if (end == text || *end || count != floor(count) || count < min || count > max)
    REFUSE("%s needs a whole number from %.0f to %.0f, not \"%s\"", option, min, max, text);
  return (int64_t)count;
}

static void take_deck(Options *options, const char *path) {
  if (options->deck)
    REFUSE("two decks are given, %s and %s; to change a key, use --set KEY=VALUE", options->deck,
           path);
  options->deck = path;
}

static void take_override(Options *options, const char *override) {
  static const char *overrides[MAX_OVERRIDES];
  if (options->override_count == MAX_OVERRIDES)
    REFUSE("--set may be given at most %d times; put the keys in the deck", MAX_OVERRIDES);
  overrides[options->override_count++] = override;
  options->overrides = overrides;
}

static void take_option(Options *options, int option) {
  switch (option) {
  case OPTION_DECK:
    take_deck(options, optarg);
    break;
  case OPTION_SET:
    take_override(options, optarg);
    break;
  case OPTION_OUTPUT:
    options->output = optarg;
    break;
  case OPTION_STEPS:
    options->steps = parse_count("--steps", optarg, 0, 1e15);
    break;
  case OPTION_RANKS:
    options->ranks = (int)parse_count("--ranks", optarg, 1, INT_MAX);
    break;
  case OPTION_RESTART:
    options->restart = true;
    break;
  case OPTION_OVERWRITE:
    options->overwrite = true;
    break;
  case OPTION_DRY_RUN:
    options->dry_run = true;
    break;
  case OPTION_DOCTOR:
    options->doctor = true;
    break;
  case OPTION_DOCTOR_PROBE:
    options->doctor_probe = optarg;
    break;
  case OPTION_KEYS:
    options->keys = true;
    break;
  case OPTION_VERSION:
  case OPTION_HELP:
    say("%s", option == OPTION_HELP ? help : version_text());
    finish(STATUS_FINISHED);
  case OPTION_PGEN:
    if (options->pgen)
      REFUSE("--pgen is given twice, as %s and %s; a run has one generator", options->pgen, optarg);
    options->pgen = optarg;
    break;
  default:
    break;
  }
}

// getopt would take --check for --checkpoint, and the --restart in "--output --restart" for a
// folder.
static void check_spelling(const char *word, int option, const struct option *match) {
  if (option == '?') REFUSE("unknown option %s; see foreshock --help", word);
  if (match && strcspn(word + strspn(word, "-"), "=") < strlen(match->name))
    REFUSE("unknown option %s; did you mean --%s? See foreshock --help", word, match->name);
  if (option == ':' || (match && match->has_arg && !strncmp(optarg, "--", 2)))
    REFUSE("%s needs a value; see foreshock --help", word);
}

Options options_parse(int argc, char **argv) {
  Options options = {.steps = -1};
  while (optind < argc) {
    const char *word = argv[optind];
    int index = -1;
    // "-" keeps the arguments in their order, and ":" leaves the messages to us.
    const int option = getopt_long_only(argc, argv, "-:", known_options, &index);
    if (option == -1) break;
    check_spelling(word, option, index < 0 ? NULL : &known_options[index]);
    take_option(&options, option);
  }
  for (int i = optind; i < argc; i++) take_deck(&options, argv[i]); // after "--"

  if (!options.deck && !options.keys && !options.doctor && !options.doctor_probe)
    REFUSE("no deck is given; run foreshock DECK, or see foreshock --help");
  if (options.restart && options.overwrite)
    REFUSE("--restart continues a run and --overwrite replaces it; give only one of them");
  if (options.ranks && !options.dry_run)
    REFUSE("--ranks goes with --dry-run; to run on %d ranks, use mpirun -n %d or srun -n %d",
           options.ranks, options.ranks, options.ranks);
  if (options.output && !*options.output) REFUSE("--output needs a folder's name, not \"\"");
  return options;
}
