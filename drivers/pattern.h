/* The benchmark's problem, which is one small pattern of cells mirrored to fill the mesh, and the
 * pattern's own answers. They are found on the host, with no kernel, model or message. */
#ifndef TEALEAF_DRIVERS_PATTERN_H
#define TEALEAF_DRIVERS_PATTERN_H

#include "src/base/context.h"
#include "src/kernels/benchmark.h"

/* Cells are a unit wide. The first two phases take a fixed number of iterations. */
enum { PATTERN_TIMESTEP = 10, PATTERN_ITERATIONS = 100 };

typedef struct {
  double conductivity[PATTERN_CELLS], temperature[PATTERN_CELLS];
  double iterate[PATTERN_CELLS]; /* CG's, after PATTERN_ITERATIONS */
  double answer[PATTERN_CELLS];
} Pattern;

Pattern *pattern_create(Context *context);

/* A TealeafSource, for a Pattern. It gives the conductivity as the density. */
void pattern_give(void *self, TealeafBox box, double *const *fields);

#endif
