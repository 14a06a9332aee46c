/* The tuned V-cycle kernels in double precision. */
#include "src/models/host/vector.h"

typedef double Real;
typedef Doubles Reals;

#include "src/models/host/cycle.inc"

OPERATORS(DEFINE_COPY, cycle_down_double, 0, go_down)
OPERATORS(DEFINE_COPY, cycle_up_double, 0, go_up)
