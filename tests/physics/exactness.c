// What holds exactly, and can be seen only inside the solver. The argument is exactness.txt.
#include "run/machine.h"
#include "run/simulation.h"

#include <mpi.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { STEPS = 40, MAX_KEY_TEXT = 128 };

static const char *deck_path;

typedef struct {
  const char *pgen;
  const char *fields[3], *particles[3]; // along each axis, as in a deck
} Boundaries;

#define PERIODIC "['PERIODIC']"
static const Boundaries PERIODIC_BOX = {
    "uniform", {PERIODIC, PERIODIC, PERIODIC}, {PERIODIC, PERIODIC, PERIODIC}};
static const Boundaries MIRROR_BOX = {"uniform",
                                      {"['CONDUCTOR']", "['CONDUCTOR']", "['CONDUCTOR']"},
                                      {"['REFLECT']", "['REFLECT']", "['REFLECT']"}};
static const Boundaries SHOCK = {"shock",
                                 {"['CONDUCTOR','MATCH']", PERIODIC, PERIODIC},
                                 {"['REFLECT','ABSORB']", PERIODIC, PERIODIC}};
static const Boundaries WALLED_SHOCK = {
    "shock",
    {"['MATCH']", "['CONDUCTOR']", "['CONDUCTOR']"},
    {"['ABSORB']", "['REFLECT','ABSORB']", "['ABSORB','REFLECT']"}};

static void set_list(char *text, const char *key, const char *const items[3], int dim) {
  snprintf(text, MAX_KEY_TEXT, "%s=[%s%s%s%s%s]", key, items[0], dim > 1 ? "," : "",
           dim > 1 ? items[1] : "", dim > 2 ? "," : "", dim > 2 ? items[2] : "");
}

// No tile divides the grid.
static void read_deck(Deck *deck, const Boundaries *boundaries, int dim, int order) {
  char text[6][MAX_KEY_TEXT];
  snprintf(text[0], MAX_KEY_TEXT, "simulation.pgen='%s'", boundaries->pgen);
  set_list(text[1], "grid.resolution", (const char *[]){"70", "19", "9"}, dim);
  set_list(text[2], "grid.extent", (const char *[]){"[0,35]", "[0,9.5]", "[0,4.5]"}, dim);
  set_list(text[3], "grid.boundaries.fields", boundaries->fields, dim);
  set_list(text[4], "grid.boundaries.particles", boundaries->particles, dim);
  snprintf(text[5], MAX_KEY_TEXT, "algorithms.deposit.order=%d", order);
  const char *keys[] = {text[0], text[1], text[2], text[3], text[4], text[5]};
  deck_read(deck, deck_path, keys, sizeof keys / sizeof *keys, 1);
}

// The fields' integer sums, copied to the host.
typedef struct {
  Grid grid;
  int *values;
} Sums;

static Sums sums_copy(const Fields *fields) {
  const size_t bytes = 3 * (size_t)fields->grid.current.size * sizeof(int);
  const Sums sums = {fields->grid, malloc(bytes)};
  assert_non_null(sums.values);
  device_copy(sums.values, fields->sums, bytes);
  return sums;
}

static Sums charge_copy(Simulation *simulation) {
  const Advance advance = simulation_advance(simulation);
  fields_clear_sums(&simulation->fields);
  particles_deposit_charge(&advance);
  exchange_halo(&simulation->exchange, (Cargo){CARGO_CHARGE, simulation->fields.sums});
  return sums_copy(&simulation->fields);
}

// Zero in the vacuum that is not stored.
static int64_t sums_at(const Sums *sums, int component, const int cell[3]) {
  if (cell[0] >= sums->grid.own.hi[0]) return 0;
  const Layout *layout = &sums->grid.current;
  return sums->values[component * layout->size + layout_index(layout, cell)];
}

// Returns how many nodes saw their charge change.
static int64_t assert_continuity(const Sums *before, const Sums *current, const Sums *after) {
  const Grid *grid = &current->grid;
  int64_t changed = 0;
  for (int64_t i = 0; i < box_volume(&grid->own); i++) {
    int node[3];
    box_cell(&grid->own, i, grid->dim, node);
    int64_t outflow = 0;
    for (int a = 0; a < grid->dim; a++) {
      const int below[3] = {node[0] - (a == 0), node[1] - (a == 1), node[2] - (a == 2)};
      outflow += sums_at(current, a, node) - sums_at(current, a, below);
    }
    assert_int_equal(sums_at(before, 0, node) - sums_at(after, 0, node), outflow);
    changed += outflow != 0;
  }
  return changed;
}

static void check_continuity(const Boundaries *boundaries) {
  static Deck deck;
  static Simulation simulation;
  for (int variant = 0; variant < 3 * MAX_SHAPE_ORDER; variant++) {
    Memory memory = {0};
    read_deck(&deck, boundaries, variant % 3 + 1, variant / 3 + 1);
    simulation_create(&simulation, &memory, &deck, 0, 1, 0, STEPS);
    simulation_start(&simulation);
    simulation_load(&simulation);
    Sums before = charge_copy(&simulation);
    while (simulation.step < STEPS) {
      simulation_step(&simulation);
      const Sums current = sums_copy(&simulation.fields), after = charge_copy(&simulation);
      assert_true(assert_continuity(&before, &current, &after) > 0);
      free(before.values);
      free(current.values);
      before = after;
    }
    free(before.values);
    simulation_check(&simulation);
    simulation_stop(&simulation);
    memory_release(&memory);
  }
}

static void continuity_is_exact(void **state) { check_continuity(*state); }

// dt = dx / 2 and the edge moves at 0.7 c: 7 cells in every 20 steps, however many have passed.
static void injector_is_on_time_after_ten_million_steps(void **state) {
  (void)state;
  static Deck deck;
  const char *keys[] = {"grid.resolution=[4000000]",
                        "grid.extent=[[0,400000]]",
                        "grid.boundaries.fields=[['CONDUCTOR','MATCH']]",
                        "grid.boundaries.particles=[['REFLECT','ABSORB']]",
                        "algorithms.timestep.CFL=0.5",
                        "setup.filling_fraction=0.001",
                        "setup.injection_start=5",
                        "simulation.runtime=500100"};
  deck_read(&deck, deck_path, keys, sizeof keys / sizeof *keys, 1);
  assert_int_equal(deck.steps, 10002000);
  for (int64_t step = 100; step <= deck.steps; step++)
    assert_int_equal(front_at(&deck, step).edge, 4000 + (step - 100) * 7 / 20);
}

#define CONTINUITY(boundaries)                                                                     \
  { "continuity_is_exact: " #boundaries, continuity_is_exact, NULL, NULL, (void *)&(boundaries) }

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  if (argc != 2 || machine_inspect(true).fault) return EXIT_FAILURE;
  deck_path = argv[1];
  const struct CMUnitTest tests[] = {
      CONTINUITY(PERIODIC_BOX),
      CONTINUITY(MIRROR_BOX),
      CONTINUITY(SHOCK),
      CONTINUITY(WALLED_SHOCK),
      cmocka_unit_test(injector_is_on_time_after_ten_million_steps),
  };
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  MPI_Finalize();
  return failures;
}
