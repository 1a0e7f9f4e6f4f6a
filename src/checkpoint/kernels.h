// The kernels that saving and restoring need.
#pragma once

#include "fields/fields.h"
#include "particles/store.h"

// Between one component in a box of cells and a buffer in which x runs slowest.
typedef struct {
  Grid grid;
  Fields fields;
  int component;
  Box piece;
  double *buffer;
} FieldCopy;
DECLARE_KERNEL(save_field, FieldCopy, Box)
DECLARE_KERNEL(restore_field, FieldCopy, Box)

// Adds to Ex the step that the filtered charge on its node makes.
DECLARE_KERNEL(add_charge_to_ex, Fields, Box)

// These set FAULT_NOT_FINITE.
DECLARE_KERNEL(screen_fields, Fields, Box)
DECLARE_KERNEL(screen_particles, Store, int64_t)
