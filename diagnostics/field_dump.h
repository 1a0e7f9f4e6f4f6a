// The series of fields and moments, and that of their profiles along x.
#pragma once

#include "diagnostics/openpmd.h"
#include "diagnostics/sampler.h"

static const ValueType VALUE_REAL = sizeof(real) == 4 ? VALUE_F32 : VALUE_F64;

// Collective. SPREAD_PLANES gives the profiles. Must come before a census; see sampler_take.
void field_dump_write(Dump *dump, Simulation *simulation, const Sampler *sampler, Spread spread,
                      const Staging *staging);

double field_dump_bytes(const Deck *deck, Spread spread);
