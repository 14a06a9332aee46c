/* A whole launch in directives. Each region blocks and is costly, so there are at most two: in the
 * first, each group of lanes adds up its strips' sums, and in the second, one group adds up those.
 * A reduction clause would promise no order.
 *
 * Before including this, a model defines these directives, whose clauses may use `backend`:
 *   ACROSS_GROUPS(count, input)  for a loop on the device, which reads the variable `input`
 *                                and uses the device pointers `partial` and `state`
 *   ACROSS_LANES                 for a loop of GROUP_SIZE turns inside that */
#ifndef TEALEAF_SRC_MODELS_COMMON_DIRECTIVE_LAUNCH_H
#define TEALEAF_SRC_MODELS_COMMON_DIRECTIVE_LAUNCH_H

#include "src/models/common/work.h"

/* Declares `total`, the sum of an expression over a group's lanes, added first into a few of them.
 * They meet in device memory, after the groups' own sums: gcc 12 would give every kernel the
 * group-private arrays of all. */
enum { FEW_LANES = 16 };
#define TOTAL_OVER_LANES(sum_count, expression)                                                    \
  double *lanes = partial + sum_count * (groups + group * GROUP_SIZE);                             \
  ACROSS_LANES                                                                                     \
  for (int lane = 0; lane < GROUP_SIZE; lane++)                                                    \
    store_partial(lanes, GROUP_SIZE, sum_count, lane, expression);                                 \
  ACROSS_LANES                                                                                     \
  for (int lane = 0; lane < (sum_count > 0 ? FEW_LANES : 0); lane++)                               \
    store_partial(lanes, GROUP_SIZE, sum_count, lane,                                              \
                  partial_total(lanes, GROUP_SIZE, sum_count, lane, FEW_LANES, GROUP_SIZE));       \
  const Sums total = partial_total(lanes, GROUP_SIZE, sum_count, 0, 1, FEW_LANES);

static void finish_groups(MAYBE_UNUSED const Backend *backend, double *partial, Index groups,
                          int sum_count, int flags, SolverState *state) {
  ACROSS_GROUPS(1, flags)
  for (Index group = 0; group < 1; group++) {
    TOTAL_OVER_LANES(sum_count, partial_total(partial, groups, sum_count, lane, GROUP_SIZE, groups))
    finish_if_running(flags, state, total);
  }
}

#define DIRECTIVE_LAUNCHER(name, sum_count, ...)                                                   \
  static void directive_##name(Backend *backend, const Launch *launch) {                           \
    const bool on_gpu = backend->info.is_gpu;                                                      \
    const name##_work work = work_for_##name(launch, on_gpu);                                      \
    const int groups = (int)groups_of(work.strips, GROUP_SIZE);                                    \
    double *partial = reserve_partial_sums(backend, (Index)groups * sum_count * (1 + GROUP_SIZE)); \
    SolverState *state = launch->solver_state;                                                     \
    if (!partial)                                                                                  \
      return;                                                                                      \
    ACROSS_GROUPS(groups, work)                                                                    \
    for (Index group = 0; group < groups; group++) {                                               \
      TOTAL_OVER_LANES(sum_count, strip_##name(&work, state, on_gpu, group *GROUP_SIZE + lane))    \
      store_partial(partial, groups, sum_count, group, total);                                     \
    }                                                                                              \
    if (sum_count > 0)                                                                             \
      finish_groups(backend, partial, groups, sum_count, launch->parameters.finish, state);        \
  }
COPIES(DIRECTIVE_LAUNCHER)

#define DIRECTIVE_ENTRY(name, ...) directive_##name,
static void directive_launch(Backend *backend, const Launch *launch) {
  static const Launcher launchers[] = {COPIES(DIRECTIVE_ENTRY)};
  launchers[launch->copy](backend, launch);
}

/* A region has ended when its directive returns. */
static void wait_for_nothing(Backend *backend) { (void)backend; }

#endif
