/* A whole launch in directives. Each region blocks and is costly, so there are at most two: in the
 * first, each group of lanes adds up its strips' sums, and in the second, one group adds up those.
 * A reduction clause would promise no order.
 *
 * Before including this, a model defines `device_is_gpu` and these directives:
 *   ACROSS_GROUPS(count, input)  for a loop on the device, which reads the variable `input`
 *                                and uses the device pointers `partial` and `scalars`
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

static void finish_groups(double *partial, Index groups, int sum_count, int flags,
                          Scalars *scalars) {
  ACROSS_GROUPS(1, flags)
  for (Index group = 0; group < 1; group++) {
    TOTAL_OVER_LANES(sum_count, partial_total(partial, groups, sum_count, lane, GROUP_SIZE, groups))
    finish_if_running(flags, scalars, total);
  }
}

#define DIRECTIVE_LAUNCHER(name, sum_count, bytes, call)                                           \
  static void directive_##name(const Launch *launch) {                                             \
    const bool on_gpu = device_is_gpu;                                                             \
    const Work work = work_of(launch, on_gpu);                                                     \
    const int groups = (int)groups_of(work.strips, GROUP_SIZE);                                    \
    double *partial = reserve_partial_sums((Index)groups * sum_count * (1 + GROUP_SIZE));          \
    Scalars *scalars = launch->scalars;                                                            \
    ACROSS_GROUPS(groups, work)                                                                    \
    for (Index group = 0; group < groups; group++) {                                               \
      TOTAL_OVER_LANES(sum_count, strip_##name(&work, scalars, on_gpu, group *GROUP_SIZE + lane))  \
      store_partial(partial, groups, sum_count, group, total);                                     \
    }                                                                                              \
    if (sum_count > 0)                                                                             \
      finish_groups(partial, groups, sum_count, launch->parameters.finish, scalars);               \
  }
KERNELS(DIRECTIVE_LAUNCHER)

#define DIRECTIVE_ENTRY(name, sums, bytes, call) directive_##name,
static void directive_launch(const Launch *launch) {
  static const Launcher launchers[] = {KERNELS(DIRECTIVE_ENTRY)};
  launchers[launch->kernel](launch);
}

/* A region has ended when its directive returns. */
static void wait_for_nothing(void) {}

static void *address(Buffer buffer) { return buffer; }

#endif
