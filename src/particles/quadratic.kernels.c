// The kernels that depend on the particles' shape.
#define ORDER 2
#define TEAMS_PER_PROCESSOR (DIM == 3 ? 2 : 3)

#include "particles/advance_kernels.h"
#include "particles/export_kernels.h"
