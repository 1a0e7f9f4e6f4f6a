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
  const SpeciesDeck *kind = &deck->species[species];
  switch (quantity->kind) {
  case QUANTITY_COUNT:
    return 1;
  case QUANTITY_N:
    return kind->weight / deck->ppc0;
  case QUANTITY_CHARGE:
    return kind->weight * kind->charge / deck->ppc0;
  default:
    return kind->weight * kind->mass / deck->ppc0;
  }
}
