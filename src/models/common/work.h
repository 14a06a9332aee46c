/* A launch as one value, for the models whose device code takes plain pointers. */
#ifndef TEALEAF_SRC_MODELS_COMMON_WORK_H
#define TEALEAF_SRC_MODELS_COMMON_WORK_H

#include "src/models/common/plan.h"

/* Defines NAME_work, work_for_NAME() and strip_NAME(). No store can change a private copy, so it
 * stays in registers. */
#define WORK_FUNCTIONS(name, sum_count, TAKES, REAL, ...)                                          \
  typedef struct {                                                                                 \
    Parameters parameters;                                                                         \
    Strips strips;                                                                                 \
    name##_arguments arguments;                                                                    \
  } name##_work;                                                                                   \
                                                                                                   \
  static inline name##_work work_for_##name(const Launch *launch, bool on_gpu) {                   \
    ARGUMENTS_FROM(launch, name);                                                                  \
    name##_work work = {launch->parameters, strips_of(launch->parameters.box, on_gpu), arguments}; \
    return work;                                                                                   \
  }                                                                                                \
                                                                                                   \
  CELL_FUNCTION Sums strip_##name(const name##_work *work, const SolverState *state, bool on_gpu,  \
                                  Index n) {                                                       \
    const Parameters parameters = work->parameters;                                                \
    const name##_arguments arguments = work->arguments;                                            \
    return visit_##name(&parameters, work->strips, state, on_gpu, n TAKES(FROM_ARGUMENTS, REAL));  \
  }
COPIES(WORK_FUNCTIONS)

#endif
