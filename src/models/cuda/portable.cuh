/* How the portable kernels lie on a grid of blocks. */
#ifndef TEALEAF_SRC_MODELS_CUDA_PORTABLE_CUH
#define TEALEAF_SRC_MODELS_CUDA_PORTABLE_CUH

#include "src/models/cuda/runtime.cuh"

/* A block takes THREADS columns of some rows: more rows where there are blocks to spare. In a tall
 * and narrow box, it takes several such bands. */
constexpr int THREADS = 128, MOST_ROWS = 32, CELLS_PER_ROW = 1 << 18, ENOUGH_BLOCKS = 1 << 13;

struct Bands {
  int left, width_shift;
  unsigned across, up;

  __host__ __device__ Bands(Box box, int rows)
      : left(box.lo[X] & -ALIGNED_COLUMNS), width_shift(7) {
    if (box.hi[X] - box.lo[X] <= THREADS / 2 &&
        (int64_t)(box.hi[Y] - box.lo[Y]) * (box.hi[Z] - box.lo[Z]) > ENOUGH_BLOCKS)
      for (left = box.lo[X]; width_shift > 0 && box.hi[X] - left <= 1 << (width_shift - 1);)
        width_shift--;
    const int height = rows * (THREADS >> width_shift);
    across = (box.hi[X] - left + THREADS - 1) / THREADS;
    up = (box.hi[Y] - box.lo[Y] + height - 1) / height;
  }
};

#define DECLARE_PORTABLE_KERNEL(name, ...)                                                         \
  __global__ void __launch_bounds__(THREADS)                                                       \
      portable_##name(Common common, name##_arguments arguments);
COPIES(DECLARE_PORTABLE_KERNEL)

#endif
