/* Measures memory bandwidth with the kernels that the solvers use for plain vector work. */
#ifndef TEALEAF_LIBRARY_BANDWIDTH_H
#define TEALEAF_LIBRARY_BANDWIDTH_H

#include "src/base/context.h"

/* Collective. In bytes a second, read or written, summed over ranks that all measure at once. */
double measure_bandwidth(Context *context);

#endif
