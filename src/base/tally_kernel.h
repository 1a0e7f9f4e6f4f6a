// How kernels add to the sums of base/tally.h.
#pragma once

#include "backend/kernel.h"
#include "base/tally.h"

// Adds one member's term to its own sum.
KERNEL_INLINE void exact_add_checked(ExactSum *sum, double term, Tally *tally) {
  if (fabs(term) < EXACT_TERM_LIMIT)
    exact_add(sum, term);
  else
    atomic_or(&tally->faults, FAULT_NOT_FINITE);
}

KERNEL_INLINE void flow_add(Flow *flow, double kinetic, Tally *tally) {
  flow->count++;
  exact_add_checked(&flow->kinetic, kinetic, tally);
}

// Every member must call these, each with its own part.
KERNEL_INLINE void team_add_to_total(int64_t *total, int64_t part) {
  const int64_t sum = team_sum(part);
  if (team_leader() && sum) atomic_add_long(total, sum);
}

KERNEL_INLINE void team_add_to_exact(ExactSum *total, const ExactSum *part) {
  EACH (k, 3) team_add_to_total(&total->limb[k], part->limb[k]);
}

KERNEL_INLINE void team_add_to_flow(Flow *total, const Flow *part) {
  team_add_to_total(&total->count, part->count);
  team_add_to_exact(&total->kinetic, &part->kinetic);
}

// For rare events, which any one member may record.
KERNEL_INLINE void flow_record(Flow *flow, double kinetic, Tally *tally) {
  ExactSum term = {{0, 0, 0}};
  exact_add_checked(&term, kinetic, tally);
  atomic_add_long(&flow->count, 1);
  EACH (k, 3) atomic_add_long(&flow->kinetic.limb[k], term.limb[k]);
}
