#include "particles/generator.h"

#include "generator/load.h"

Recipe generator_recipe(const Deck *deck) {
  Recipe recipe = {
      deck_setup(deck), deck->dx, deck->dt, deck->seed, deck->generator.density_bound, {0}};
  for (int s = 0; s < deck->species_count; s++)
    recipe.charge[s] = deck->species[s].charge * deck->species[s].weight;
  return recipe;
}

void generator_start_fields(const Deck *deck, const Fields *fields) {
  const FieldStart start = {fields->grid, *fields, generator_recipe(deck), fields_storage(fields)};
  generator_of(deck)->start_fields(&start, device_teams());
}

void generator_sample_wave(const Deck *deck, const Drive *drive, const Fields *fields,
                           int64_t step) {
  const WaveSample sample = {fields->grid, *drive, generator_recipe(deck), step, fields->tally};
  generator_of(deck)->sample_wave(&sample, drive_teams(&drive->cells));
}

void generator_load_plasma(const Deck *deck, Store *store, int x_start, int x_end, int64_t step) {
  Box box = store->grid.own;
  box.lo[0] = max_int(box.lo[0], x_start);
  box.hi[0] = min_int(box.hi[0], x_end);
  for (int a = 1; a < 3; a++) {
    box.lo[a] = max_int(box.lo[a], (int)deck->match_cells[a][0]);
    box.hi[a] = min_int(box.hi[a], store->grid.cells[a] - (int)deck->match_cells[a][1]);
  }
  const int64_t cells = box_volume(&box);
  if (cells == 0 || deck->ppc0 == 0) return;

  const double per_cell = deck_densest_ppc(deck) / deck->species_count;
  PlasmaLoad load = {.grid = store->grid,
                     .store = *store,
                     .recipe = generator_recipe(deck),
                     .per_cell = per_cell,
                     .most_per_cell = (int)ceil(per_cell),
                     .box = box,
                     .step = step};
  const int64_t batch = store->transit.capacity / (load.most_per_cell * deck->species_count);
  for (; load.first_cell < cells; load.first_cell += batch) {
    load.cell_count = min_long(batch, cells - load.first_cell);
    generator_of(deck)->load_plasma(&load, device_teams());
    store_settle(store);
  }
}
