// The series of fields and moments.
#pragma once

#include "base/staging.h"
#include "diagnostics/openpmd.h"
#include "run/simulation.h"

static const ValueType VALUE_REAL = sizeof(real) == 4 ? VALUE_F32 : VALUE_F64;

// Collective. `samples` is one component in grid.current, on the device. J is that of the last
// step, so this must come before a census.
void field_dump_write(Dump *dump, Simulation *simulation, real *samples, const Staging *staging);

double field_dump_bytes(const Deck *deck);
