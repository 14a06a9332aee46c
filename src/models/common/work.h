/* A launch as one value, for the models whose device code takes plain pointers. */
#ifndef TEALEAF_SRC_MODELS_COMMON_WORK_H
#define TEALEAF_SRC_MODELS_COMMON_WORK_H

#include "src/models/common/plan.h"

typedef struct {
  Parameters parameters;
  Strips strips;
  void *fields[MOST_FIELDS];
} Work;

static inline Work work_of(const Launch *launch, bool on_gpu) {
  Work work = {launch->parameters, strips_of(launch->parameters.box, on_gpu), {NULL}};
  for (int n = 0; n < MOST_FIELDS; n++)
    if (launch->fields[n])
      work.fields[n] = tealeaf_model.address(launch->fields[n]);
  return work;
}

/* Defines strip_NAME(). No store can change a private copy, so it stays in registers. */
#define STRIP_FUNCTION(name, sum_count, bytes, call)                                               \
  CELL_FUNCTION Sums strip_##name(const Work *work, const Scalars *scalars, bool on_gpu,           \
                                  Index n) {                                                       \
    const Work copy = *work;                                                                       \
    return visit_##name(&copy.parameters, copy.strips, copy.fields, scalars, on_gpu, n);           \
  }
KERNELS(STRIP_FUNCTION)

#endif
