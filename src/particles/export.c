#include "particles/export.h"

#include <limits.h>

void exporter_create(Exporter *exporter, Memory *memory, const Store *store) {
  *exporter = (Exporter){
      .counts = memory_take(memory, PURPOSE_OUTPUT, SPACE_PINNED, store->list_count, sizeof(int)),
      .total = memory_take(memory, PURPOSE_OUTPUT, SPACE_DEVICE, 1, sizeof(int64_t)),
      .felt = memory_take(memory, PURPOSE_OUTPUT, SPACE_DEVICE,
                          store->tracked ? store->transit.capacity : 0, sizeof(FeltField)),
  };
}

int64_t exporter_begin(Exporter *exporter, const Store *store, int species, int64_t stride) {
  Selection *selection = &exporter->selection;
  *selection = (Selection){.grid = store->grid,
                           .store = *store,
                           .species = species,
                           .highest_hash = UINT64_MAX / (uint64_t)stride,
                           .end_index = INT_MAX,
                           .total = exporter->total};
  int64_t total = 0;
  device_copy(exporter->counts, store->count, (size_t)store->list_count * sizeof(int));
  if (stride == 1) {
    for (int64_t list = species; list < store->list_count; list += store->species_count)
      total += exporter->counts[list];
  } else {
    device_zero(exporter->total, sizeof total);
    select_particles(selection, store_teams(store));
    device_copy(&total, exporter->total, sizeof total);
  }
  selection->total = NULL;
  exporter->batch_length = exporter->batch_taken = 0;
  return total;
}

void exporter_add_fields(Exporter *exporter, const real *field_values) {
  exporter->selection.field_values = field_values;
  exporter->selection.felt = exporter->felt;
}

static int list_length(const Exporter *exporter, int64_t team) {
  const Selection *selection = &exporter->selection;
  const Shard shard = shard_of_team(&selection->store, team, selection->grid.dim);
  return exporter->counts[shard.first_list + selection->species];
}

// Takes as many whole lists as the transit buffer is sure to hold, or else a part of one.
static void select_batch(Exporter *exporter) {
  Selection *selection = &exporter->selection;
  const Queue *transit = &selection->store.transit;
  const int64_t first = selection->first_team, all = store_teams(&selection->store);
  int64_t room = transit->capacity, end = first;
  if (selection->first_index == 0)
    while (end < all && (room -= list_length(exporter, end)) >= 0) end++;

  selection->end_index = selection->first_index + transit->capacity;
  select_particles(selection, max_long(end - first, 1));
  device_copy(&exporter->batch_length, transit->count, sizeof(int));
  device_zero(transit->count, sizeof(int));
  exporter->batch_taken = 0;

  const bool list_goes_on = end == first && selection->end_index < list_length(exporter, first);
  selection->first_index = list_goes_on ? selection->end_index : 0;
  selection->first_team = list_goes_on ? first : max_long(end, first + 1);
}

int exporter_next(Exporter *exporter, Particle *particles, FeltField *felt, int capacity) {
  const Store *store = &exporter->selection.store;
  int count = 0;
  while (count < capacity) {
    const int length = min_int(exporter->batch_length - exporter->batch_taken, capacity - count);
    if (length == 0 && exporter->selection.first_team == store_teams(store)) break;
    if (length == 0) {
      select_batch(exporter);
      continue;
    }
    device_copy(particles + count, store->transit.particles + exporter->batch_taken,
                (size_t)length * sizeof(Particle));
    if (exporter->selection.felt)
      device_copy(felt + count, exporter->felt + exporter->batch_taken,
                  (size_t)length * sizeof *felt);
    exporter->batch_taken += length;
    count += length;
  }
  return count;
}
