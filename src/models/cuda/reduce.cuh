/* Sums over a whole grid, in a fixed order and within the kernel that makes them. */
#ifndef TEALEAF_SRC_MODELS_CUDA_REDUCE_CUH
#define TEALEAF_SRC_MODELS_CUDA_REDUCE_CUH

#include "src/models/cuda/runtime.cuh"

/* Only thread 0 gets the total. */
template <int SUMS, int THREADS> __device__ __forceinline__ Sums block_total(Sums sums) {
  __shared__ Sums groups[THREADS / LANES];
  for (int distance = LANES / 2; distance > 0; distance /= 2)
    for (int n = 0; n < SUMS; n++)
      sums.of[n] += SHUFFLE(down, sums.of[n], distance, LANES);
  if (threadIdx.x % LANES == 0)
    groups[threadIdx.x / LANES] = sums;
  __syncthreads();
  if (threadIdx.x == 0)
    for (int group = 1; group < THREADS / LANES; group++)
      sums = sums_added(sums, groups[group]);
  return sums;
}

/* Every thread of the grid calls this. Whichever block ends last adds up the sums of all. */
template <int SUMS, int THREADS>
__device__ __forceinline__ void finish_grid(const Common &common, Sums sums) {
  if (SUMS == 0)
    return;
  __shared__ bool is_last;
  sums = block_total<SUMS, THREADS>(sums);
  if (threadIdx.x == 0) {
    common.block_sums[blockIdx.x] = sums;
    __threadfence();
    is_last = atomicInc(common.blocks_done, gridDim.x - 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last)
    return;
  __threadfence();
  sums = no_sums();
#pragma unroll 8
  for (unsigned block = threadIdx.x; block < gridDim.x; block += THREADS)
    sums = sums_added(sums, common.block_sums[block]);
  sums = block_total<SUMS, THREADS>(sums);
  if (threadIdx.x == 0)
    finish_if_running(common.parameters.finish, common.state, sums);
}

#endif
