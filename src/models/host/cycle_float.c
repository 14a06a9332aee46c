/* The tuned V-cycle kernels in single precision. */
#include "src/models/host/vector.h"

typedef float Real;
typedef Floats Reals;

#include "src/models/host/cycle.inc"

OPERATORS(DEFINE_COPY, cycle_down_float, 0, go_down)
OPERATORS(DEFINE_COPY, cycle_up_float, 0, go_up)
