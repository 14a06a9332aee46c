/* Measures memory bandwidth with the kernels that the solvers use for plain vector work. */
#ifndef TEALEAF_LIBRARY_BANDWIDTH_H
#define TEALEAF_LIBRARY_BANDWIDTH_H

#include "src/base/context.h"

/* In bytes a second. */
typedef struct {
  double of_all, own;
} Bandwidth;

/* Collective. In bytes a second, read or written, summed over ranks that all measure at once. */
Bandwidth measure_bandwidth(Context *context);

#endif
