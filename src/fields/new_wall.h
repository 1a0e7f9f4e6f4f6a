// The fields where a moving window puts its wall.
#pragma once

#include "fields/fields.h"

typedef struct {
  Grid grid;
  Fields fields;
  Box cells; // this rank's part of some planes next to the wall
  int sign;
} NewWall;

// Launched on the wall's plane. Grounds it, and rebuilds Ex in the cells from Gauss's law. Needs
// the filtered charge.
DECLARE_KERNEL(raise_wall, NewWall, Box)

// Adds `sign` times the cells' energy beyond the upstream field's to the tally.
DECLARE_KERNEL(tally_dropped_fields, NewWall, int64_t)
