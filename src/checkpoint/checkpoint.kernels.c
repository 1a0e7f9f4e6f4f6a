#include "checkpoint/kernels.h"

#include "fields/yee.h"
#include "particles/pages.h"

CELL_KERNEL(add_charge_to_ex, Fields) {
  real *ex = field_at(args, FIELD_E, cell);
  lane_store(ex, lane_load(ex) + args->field_per_quantum * filtered_sum(args, 0, cell), lanes);
}

// Short of this limit, no square or sum in a diagnostic overflows.
KERNEL_INLINE Ints unsound(Reals value) { return lane_outside(value, (real)EXACT_TERM_LIMIT); }

CELL_KERNEL(screen_fields, Fields) {
  Ints found = lane_ints(0);
  EACH (c, FIELD_COMPONENTS) found |= unsound(lane_load(field_at(args, c, cell)));
  if (lane_any(found & lanes_before(lanes, 0))) atomic_or(&args->tally->faults, FAULT_NOT_FINITE);
}

TEAM_KERNEL(screen_particles, Store) {
  const Shard shard = store_shard(args, team.index);
  Ints found = lane_ints(0);
  for (int s = 0; s < args->species_count; s++) {
    const int count = shard_count(args, &shard, s);
    TEAM_EACH_LANES (i, count) {
      const Page *page = page_holding(args, shard.first_list + s, i);
      EACH (c, 3) found |= unsound(lane_load(&page->u[c][i % PAGE_SLOTS])) & lanes_before(count, i);
    }
  }
  if (lane_any(found)) atomic_or(&args->tally->faults, FAULT_NOT_FINITE);
}
