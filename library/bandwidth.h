/* Measures memory bandwidth with the kernels that the solvers use for plain vector work. */
#ifndef TEALEAF_LIBRARY_BANDWIDTH_H
#define TEALEAF_LIBRARY_BANDWIDTH_H

#include "src/base/context.h"

/* In bytes a second, read or written: the sum over the ranks, and this rank's part. */
typedef struct {
  double of_all, own;
} Bandwidth;

/* Collective. All ranks measure at once. */
Bandwidth measure_bandwidth(Context *context);

#endif
