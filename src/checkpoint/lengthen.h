// A restart into a longer box.
#pragma once

#include "run/simulation.h"

// Collective. Where the old box had pressed the matching layer against the plasma, moves it from
// `old` to where the longer one has it, and rebuilds Ex and Bx in the cells it leaves.
void move_layer_clear(Simulation *simulation, Front old);
