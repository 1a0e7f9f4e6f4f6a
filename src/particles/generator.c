#include "particles/generator.h"

#include "generator/load.h"

void generator_start_fields(const Deck *deck, const Fields *fields) {
  const FieldStart start = {fields->grid, *fields, deck_setup(deck), deck->dx,
                            fields_storage(fields)};
  generator_of(deck)->start_fields(&start, device_teams());
}

void generator_load_plasma(const Deck *deck, Store *store, int x_start, int x_end, bool entering) {
  Box box = store->grid.own;
  box.lo[0] = max_int(box.lo[0], x_start);
  box.hi[0] = min_int(box.hi[0], x_end);
  for (int a = 1; a < 3; a++) {
    box.lo[a] = max_int(box.lo[a], (int)deck->match_cells[a][0]);
    box.hi[a] = min_int(box.hi[a], store->grid.cells[a] - (int)deck->match_cells[a][1]);
  }
  const int64_t cells = box_volume(&box);
  if (cells == 0 || deck->ppc0 == 0) return;

  const double per_cell = deck->ppc0 / deck->species_count;
  PlasmaLoad load = {.grid = store->grid,
                     .store = *store,
                     .setup = deck_setup(deck),
                     .dx = deck->dx,
                     .seed = deck->seed,
                     .per_cell = per_cell,
                     .most_per_cell = (int)ceil(per_cell),
                     .box = box,
                     .entering = entering};
  const int64_t batch = store->transit.capacity / (load.most_per_cell * deck->species_count);
  for (; load.first_cell < cells; load.first_cell += batch) {
    load.cell_count = min_long(batch, cells - load.first_cell);
    generator_of(deck)->load_plasma(&load, device_teams());
    store_settle(store);
  }
}
