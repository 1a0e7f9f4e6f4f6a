// The kernels that depend on the particles' shape.
#define ORDER 1

#include "particles/advance_kernels.h"
#include "particles/export_kernels.h"
