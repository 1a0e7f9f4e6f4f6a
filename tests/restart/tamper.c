// Linked around the time step. Before each one from TAMPER_STEP on, does what TAMPER names to the
// state of the first rank, or of the last where TAMPER_LAST is set.
#include "base/ranks.h"
#include "run/simulation.h"

#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
void __real_simulation_step(Simulation *simulation);
void __wrap_simulation_step(Simulation *simulation);
// NOLINTEND(bugprone-reserved-identifier)

enum { BATCH = 256 };

static void add(Store *store, Particle particle, int count) {
  Particle copies[BATCH];
  for (int i = 0; i < count; i++) copies[i] = particle;
  device_copy(store->transit.particles, copies, (size_t)count * sizeof particle);
  device_copy(store->transit.count, &count, sizeof count);
  store_settle(store);
}

static Particle ion_at(const Grid *grid, int x, real ux, real uy) {
  return (Particle){.cell = {x, grid->own.lo[1], grid->own.lo[2]},
                    .fraction = {ONE_CELL / 3},
                    .u = {ux, uy, 0},
                    .species = 1};
}

static void tamper(Simulation *simulation, const char *how, int64_t turn) {
  Store *store = &simulation->store;
  const Grid *grid = &store->grid;
  const int x = grid->own.lo[0] + 2;
  if (!strcmp(how, "field") && turn == 0) {
    const real value = NAN;
    const int cell[3] = {x, grid->own.lo[1], grid->own.lo[2]};
    device_copy(simulation->fields.values + layout_index(&grid->field, cell), &value, sizeof value);
  }
  if (!strcmp(how, "momentum") && turn == 0) add(store, ion_at(grid, x, 0, NAN), 1);
  if (!strcmp(how, "beam")) add(store, ion_at(grid, x, 0, 1e6F), BATCH);
  if (!strcmp(how, "flood"))
    for (int cell = x; cell < grid->own.hi[0] - 2; cell++)
      add(store, ion_at(grid, cell, 0, 0), BATCH);
  if (!strcmp(how, "gpu")) device_zero((void *)8, 1 << 20);
  if (!strcmp(how, "orbits") && turn == 0) {
    const int cells[] = {10, 10000000, 0, grid->cells[0] - 1};
    for (int k = 0; k < 4; k++) add(store, ion_at(grid, cells[k], 0.9F, 0.1F), 1);
  }
}

void __wrap_simulation_step(Simulation *simulation) { // NOLINT(bugprone-reserved-identifier)
  const char *how = getenv("TAMPER"), *step = getenv("TAMPER_STEP");
  const int64_t turn = simulation->step - (step ? strtoll(step, NULL, 10) : 0);
  if (how && turn >= 0 && this_rank() == (getenv("TAMPER_LAST") ? rank_count() - 1 : 0))
    tamper(simulation, how, turn);
  __real_simulation_step(simulation);
}
