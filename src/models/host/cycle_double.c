#include "src/models/host/vector.h"

typedef double Real;
typedef Doubles Reals;
#define NAMED(name) name##_double

#include "src/models/host/cycle.inc"
