// The group /Step0, in which Entity's reader nt2py finds fields, particles and spectra. It holds
// second names for the openPMD datasets, and little else. Every call is collective.
#pragma once

#include "diagnostics/openpmd.h"

void entity_view_start(const Dump *dump, int64_t step);
void entity_view_mesh(const Dump *dump, const Mesh *mesh, const Dataset *dataset);

// Also creates the column of weights.
void entity_view_species(const Dump *dump, int species, int64_t count, SpeciesDump *datasets);
