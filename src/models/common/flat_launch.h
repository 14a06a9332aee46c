/* A whole launch, made of nothing but flat parallel loops. A model's own reductions promise no
 * order, so each strip stores its sums and further loops fold them down to one.
 *
 * Before including this, a model defines:
 *   ON_GPU                     whether strips are laid out for a GPU
 *   FOR_EACH(count, statement) runs the statement on the device for each Index n below count.
 *                              It may use the device pointers `partial` and `state`.
 * Both may use `backend`. */
#ifndef TEALEAF_SRC_MODELS_COMMON_FLAT_LAUNCH_H
#define TEALEAF_SRC_MODELS_COMMON_FLAT_LAUNCH_H

#include "src/models/common/work.h"

/* In place: item n reads only what no other item writes. */
static void fold_sums(MAYBE_UNUSED Backend *backend, double *partial, Index pitch, int sum_count,
                      int flags, SolverState *state) {
  enum { FAN_IN = 32 };
  for (Index count = pitch, stride = 0; stride != 1; count = stride) {
    stride = (count + FAN_IN - 1) / FAN_IN;
    FOR_EACH(stride, {
      Sums total = partial_total(partial, pitch, sum_count, n, stride, count);
      if (stride == 1)
        finish_if_running(flags, state, total);
      else
        store_partial(partial, pitch, sum_count, n, total);
    })
  }
}

#define FLAT_LAUNCHER(name, sum_count, ...)                                                        \
  static void flat_##name(Backend *backend, const Launch *launch) {                                \
    const bool on_gpu = ON_GPU;                                                                    \
    const name##_work work = work_for_##name(launch, on_gpu);                                      \
    const Index count = work.strips.count;                                                         \
    double *partial = reserve_partial_sums(backend, sum_count * count);                            \
    SolverState *state = (SolverState *)launch->solver_state;                                      \
    if (!partial)                                                                                  \
      return;                                                                                      \
    FOR_EACH(count,                                                                                \
             store_partial(partial, count, sum_count, n, strip_##name(&work, state, on_gpu, n));)  \
    if (sum_count > 0)                                                                             \
      fold_sums(backend, partial, count, sum_count, launch->parameters.finish, state);             \
  }
COPIES(FLAT_LAUNCHER)

#define FLAT_ENTRY(name, ...) flat_##name,
static void flat_launch(Backend *backend, const Launch *launch) {
  static const Launcher launchers[] = {COPIES(FLAT_ENTRY)};
  launchers[launch->copy](backend, launch);
}

#endif
