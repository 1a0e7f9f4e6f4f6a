// A member takes a batch of particles through each stage of a formula before the next stage: one
// particle on a GPU, and a page on a CPU, where the compiler then vectorises the stages.
#pragma once

#include "particles/pages.h"

enum { BATCH = LANES > 1 ? PAGE_SLOTS : 1 };

typedef struct {
  const Page *page;
  int slot, size;
} Batch;

// Splits the `count` particles of a list among the members of a team.
#define TEAM_EACH_BATCH(first, count)                                                              \
  for (int first = team_member() * BATCH; first < (count); first += TEAM_SIZE * BATCH)
#define BATCH_EACH(k, batch) for (int k = 0; k < (BATCH > 1 ? (batch).size : 1); k++)

KERNEL_INLINE Batch shard_batch(const Store *store, const Shard *shard, int species, int first) {
  const int64_t list = shard->first_list + species;
  const int count = store->count[list];
  if (BATCH > 1) // a CPU does not foresee the jump from page to page
    for (int i = 0; i < BATCH; i += LANES)
      page_prefetch(store, list_pages(store, list), first + BATCH + i, count);
  const Batch batch = {page_holding(store, list, first), (int)((unsigned)first % PAGE_SLOTS),
                       min_int(count - first, BATCH)};
  return batch;
}

KERNEL_INLINE real batch_u(const Batch *batch, int component, int k) {
  return batch->page->u[component][batch->slot + k];
}

// From the corner of the tile, ONE_CELL to a cell.
KERNEL_INLINE int batch_position(const Batch *batch, int axis, int k) {
  return axis < DIM ? batch->page->position[axis][batch->slot + k] : 0;
}

KERNEL_INLINE int batch_cell(const Batch *batch, int axis, int k) {
  return batch_position(batch, axis, k) >> FRACTION_BITS;
}
