// Whether fields with no charge behind them keep the divergence constraints.
#pragma once

#include "fields/fields.h"

// Collective, with fresh ghosts. Ends the run if div E or div B is more than sampling on the grid
// explains.
C_LINKAGE void fields_check_divergence(const Fields *fields);

// For E and for B, the largest of each over the cells.
typedef struct {
  float divergence[2], term[2], value[2];
} Divergences;

typedef struct {
  Grid grid;
  Fields fields;
  Box cells;
  Divergences *largest;
} DivergenceScan;
DECLARE_KERNEL(scan_divergence, DivergenceScan, int64_t)
