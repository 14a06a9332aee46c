/* The portable kernels. The build compiles it once for each PIECE of the copies. */
#include "src/models/cuda/portable.cuh"
#include "src/models/cuda/reduce.cuh"

#ifndef PIECE
#define PIECE COPIES
#endif

#define PORTABLE_KERNEL(name, sum_count, TAKES, REAL, ...)                                         \
  __global__ void __launch_bounds__(THREADS)                                                       \
      portable_##name(Common common, name##_arguments arguments) {                                 \
    await_earlier_kernels();                                                                       \
    const Scalars scalars = common.state->scalars, *s = &scalars;                                  \
    const Parameters *p = &common.parameters;                                                      \
    if (s->progress != RUNNING)                                                                    \
      return;                                                                                      \
    const int rows = common.block_rows;                                                            \
    const Bands bands(p->box, rows);                                                               \
    const unsigned band = blockIdx.x / bands.across, step = THREADS >> bands.width_shift;          \
    const int i = bands.left + (int)(blockIdx.x % bands.across * THREADS +                         \
                                     (threadIdx.x & ((1 << bands.width_shift) - 1)));              \
    const int first =                                                                              \
        p->box.lo[Y] + (int)(band % bands.up * step + (threadIdx.x >> bands.width_shift)) * rows;  \
    const int k = p->box.lo[Z] + (int)(band / bands.up);                                           \
    Sums sums = no_sums();                                                                         \
    if (i >= p->box.lo[X] && i < p->box.hi[X])                                                     \
      for (int j = first; j < min(first + rows, p->box.hi[Y]); j++)                                \
        sums = sums_added(sums, name##_on_cell(p, s, i, j, k TAKES(FROM_ARGUMENTS, REAL)));        \
    finish_grid<sum_count, THREADS>(common, sums);                                                 \
  }
PIECE(PORTABLE_KERNEL)
