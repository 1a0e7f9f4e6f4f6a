#include "fields/divergence.h"

#include "fields/yee.h"

TEAM_KERNEL(scan_divergence, DivergenceScan) {
  EACH (f, 2) {
    const int field = f ? FIELD_B : FIELD_E;
    float divergence = 0, term = 0, value = 0;
    LAUNCH_EACH (i, box_volume(&args->cells)) {
      int cell[3];
      box_cell(&args->cells, i, DIM, cell);
      real sum = 0;
      EACH (a, DIM) {
        const real difference = lane_first(field_difference(&args->fields, field + a, cell, a));
        sum += difference;
        term = fmaxf(term, fabsf((float)difference));
      }
      EACH (c, 3) value = fmaxf(value, fabsf((float)*field_at(&args->fields, field + c, cell)));
      divergence = fmaxf(divergence, fabsf((float)sum));
    }
    atomic_max(&args->largest->divergence[f], divergence);
    atomic_max(&args->largest->term[f], term);
    atomic_max(&args->largest->value[f], value);
  }
}
