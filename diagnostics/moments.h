// What the deck's particle quantities are made of.
#pragma once

#include "diagnostics/measure.h"

static inline Moment quantity_moment(const Quantity *quantity) {
  if (quantity->kind == QUANTITY_T) return (Moment){{quantity->index[0], quantity->index[1]}};
  return (Moment){{quantity->kind == QUANTITY_V ? quantity->index[0] : NO_INDEX, NO_INDEX}};
}

// What one particle's moment is multiplied by; 0 for a species that is left out.
static inline double quantity_weight(const Quantity *quantity, const Deck *deck, int species) {
  if (!(quantity->species >> species & 1) || deck->ppc0 == 0) return 0;
  switch (quantity->kind) {
  case QUANTITY_COUNT:
    return 1;
  case QUANTITY_N:
    return 1 / deck->ppc0;
  case QUANTITY_CHARGE:
    return deck->species[species].charge / deck->ppc0;
  default:
    return deck->species[species].mass / deck->ppc0;
  }
}
