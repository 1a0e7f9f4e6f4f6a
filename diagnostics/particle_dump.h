// The series of particles.
#pragma once

#include "diagnostics/field_dump.h"
#include "particles/export.h"

// Collective.
void particle_dump_write(Dump *dump, const Simulation *simulation, Exporter *exporter,
                         const Staging *staging);

// For `particles` of all species in the box.
double particle_dump_bytes(const Deck *deck, double particles);
