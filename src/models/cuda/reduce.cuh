/* Sums over a whole grid, in a fixed order and within the kernel that makes them. */
#ifndef TEALEAF_SRC_MODELS_CUDA_REDUCE_CUH
#define TEALEAF_SRC_MODELS_CUDA_REDUCE_CUH

#include "src/models/cuda/runtime.cuh"

/* Only thread 0 gets the total. */
template <int SUMS, int THREADS> __device__ __forceinline__ Sums block_total(Sums sums) {
  __shared__ double groups[THREADS / LANES][SUMS];
  for (int distance = LANES / 2; distance > 0; distance /= 2)
    for (int n = 0; n < SUMS; n++)
      sums.of[n] += SHUFFLE(down, sums.of[n], distance, LANES);
  if (threadIdx.x % LANES == 0)
    for (int n = 0; n < SUMS; n++)
      groups[threadIdx.x / LANES][n] = sums.of[n];
  __syncthreads();
  if (threadIdx.x == 0)
    for (int group = 1; group < THREADS / LANES; group++)
      for (int n = 0; n < SUMS; n++)
        sums.of[n] += groups[group][n];
  return sums;
}

/* Stores a block's sums, such that whoever sees its next atomic operation can see them too. */
template <int SUMS> __device__ __forceinline__ void publish(double *block_sums, Sums sums) {
#if defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__)
  /* Each die has its own L2 cache, all of which __threadfence() would write back. As in rocPRIM's
   * scans, atomic stores go through that cache instead, and need only be waited for. */
  constexpr int ONLY_VMCNT_IS_0 = 0xf70;
  for (int n = 0; n < SUMS; n++)
    __hip_atomic_store(&block_sums[(size_t)n * gridDim.x + blockIdx.x], sums.of[n],
                       __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_waitcnt(ONLY_VMCNT_IS_0);
#else
  for (int n = 0; n < SUMS; n++)
    block_sums[(size_t)n * gridDim.x + blockIdx.x] = sums.of[n];
  __threadfence();
#endif
}

/* Every thread of the grid calls this. Whichever block ends last adds up the sums of all. */
template <int SUMS, int THREADS>
__device__ __forceinline__ void finish_grid(const Common &common, [[maybe_unused]] Sums sums) {
  if constexpr (SUMS > 0) {
    __shared__ bool is_last;
    sums = block_total<SUMS, THREADS>(sums);
    if (threadIdx.x == 0) {
      publish<SUMS>(common.block_sums, sums);
      is_last = atomicInc(common.blocks_done, gridDim.x - 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (!is_last)
      return;
    __threadfence();
    sums = no_sums();
    [[maybe_unused]] constexpr int LOADS_AT_ONCE = SUMS < MOST_SUMS ? 8 : 4;
#pragma unroll LOADS_AT_ONCE
    for (unsigned block = threadIdx.x; block < gridDim.x; block += THREADS)
      for (int n = 0; n < SUMS; n++)
        sums.of[n] += common.block_sums[(size_t)n * gridDim.x + block];
    sums = block_total<SUMS, THREADS>(sums);
    /* The mask lets the compiler drop finish_two_steps(), and its registers, from other kernels. */
    if (threadIdx.x == 0)
      finish_if_running(common.parameters.finish & (SUMS < MOST_SUMS ? ~FINISH_TWO_STEPS : ~0),
                        common.state, sums);
  }
}

#endif
