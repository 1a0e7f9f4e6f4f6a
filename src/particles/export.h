// Streams one species' particles to the host for a dump, by way of the transit buffer.
// A sample of one in `stride` is chosen by each particle's id, or else by its state.
#pragma once

#include "particles/store.h"

typedef struct {
  real value[FIELD_COMPONENTS];
} FeltField;

typedef struct {
  Grid grid;
  Store store;
  int species;
  uint64_t highest_hash; // of the particles in the sample
  int64_t first_team;
  int first_index, end_index; // the part of each list to look at
  int64_t *total;             // where to count the sample, in place of copying it
  const real *field_values;   // where the fields at each particle are wanted too
  FeltField *felt;            // beside the transit buffer
} Selection;

typedef struct {
  int *counts;     // on the host, of every list
  int64_t *total;  // on the device
  FeltField *felt; // on the device
  Selection selection;
  int batch_length, batch_taken;
} Exporter;

C_LINKAGE void exporter_create(Exporter *exporter, Memory *memory, const Store *store);

// Returns how many particles this rank will give. Nothing may be in transit until all are taken.
C_LINKAGE int64_t exporter_begin(Exporter *exporter, const Store *store, int species,
                                 int64_t stride);

// For a tracked species, after exporter_begin: exporter_next is to give the fields too.
C_LINKAGE void exporter_add_fields(Exporter *exporter, const real *field_values);

// Returns how many it copied: `capacity`, until the last call or two.
C_LINKAGE int exporter_next(Exporter *exporter, Particle *particles, FeltField *felt, int capacity);

DECLARE_SHAPED_KERNEL(select_particles, Selection)
