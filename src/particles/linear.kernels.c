// The kernels that depend on the particles' shape.
#define ORDER 1
#define TEAMS_PER_PROCESSOR (DIM == 3 ? 4 : 5)

#include "particles/advance_kernels.h"
#include "particles/export_kernels.h"
