/* The opencl model's device code. make resolves its includes and macros, cuts it at each NEXT_TEXT,
 * and embeds the texts. The first is shared, and each of the others is one kernel. ON_GPU and
 * ITEMS, the size of a work-group, are defined when one is built for a device. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

#include "src/models/common/strips.h"

/* Every item of the group calls this. Only item 0 gets the total. */
CELL_FUNCTION Sums group_total(__local double *shared, int sum_count, Sums sums) {
  const int item = (int)get_local_id(0);
#define SHARE(n)                                                                                   \
  if (n < sum_count)                                                                               \
    shared[n * ITEMS + item] = sums.of[n];
#define ADD(n)                                                                                     \
  if (n < sum_count)                                                                               \
    sums.of[n] += shared[n * ITEMS + item + width];
  for (int width = ITEMS / 2; width > 0; width /= 2) {
    if (item >= width && item < 2 * width) {
      EACH_SUM(9, SHARE)
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < width) {
      EACH_SUM(9, ADD)
    }
  }
  return sums;
}

#define GROUP_KERNEL __kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void

/* The parameters are used where they lie: NVIDIA's compiler would keep a copy of them in memory. */
#define OPENCL_KERNEL(name, sum_count, TAKES, REAL, ...)                                           \
  GROUP_KERNEL run_##name(Parameters parameters, Strips strips, GLOBAL const SolverState *state,   \
                          GLOBAL double *partial TAKES(AS_PARAMETER, REAL)) {                      \
    __local double shared[sum_count * ITEMS + 1];                                                  \
    Sums sums = visit_##name(&parameters, strips, state, ON_GPU,                                   \
                             (Index)get_global_id(0) TAKES(BY_NAME, REAL));                        \
    if (sum_count > 0)                                                                             \
      sums = group_total(shared, sum_count, sums);                                                 \
    if (get_local_id(0) == 0)                                                                      \
      store_partial(partial, (Index)get_num_groups(0), sum_count, (Index)get_group_id(0), sums);   \
  }
#define OPENCL_TEXT(...)                                                                           \
  NEXT_TEXT ON_CELL(__VA_ARGS__) VISIT_FUNCTION(__VA_ARGS__) OPENCL_KERNEL(__VA_ARGS__)
COPIES(OPENCL_TEXT)

NEXT_TEXT
/* One group adds up the sums of all. */
GROUP_KERNEL finish_groups(GLOBAL const double *partial, Index groups, int sum_count, int flags,
                           GLOBAL SolverState *state) {
  __local double shared[MOST_SUMS * ITEMS];
  Sums sums = partial_total(partial, groups, sum_count, (int)get_local_id(0), ITEMS, groups);
  sums = group_total(shared, sum_count, sums);
  if (get_local_id(0) == 0)
    finish_if_running(flags, state, sums);
}
