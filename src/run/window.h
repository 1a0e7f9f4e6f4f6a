// The moving window. The box follows the shock in strides of whole cells: what lies behind is
// dropped, and the wall stands anew in the downstream plasma, which is at rest against it.
#pragma once

#include "run/simulation.h"

// Notes the cell in which the tracker has found the front.
void window_aim(Simulation *simulation, int front);

// Collective. Takes one stride if the box has fallen that far behind. The cuts must be moved next.
void window_follow(Simulation *simulation);
