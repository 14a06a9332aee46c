#include "src/models/host/vector.h"

typedef float Real;
typedef Floats Reals;
#define NAMED(name) name##_float

#include "src/models/host/cycle.inc"
