/* From Hopper on, a few blocks can run as a cluster: they meet at a barrier, and read one another's
 * shared memory. On other GPUs a cluster is one block. The whole grid is one cluster. */
#ifndef TEALEAF_SRC_MODELS_CUDA_CLUSTER_CUH
#define TEALEAF_SRC_MODELS_CUDA_CLUSTER_CUH

#include "src/models/cuda/runtime.cuh"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && !defined(__HIP_PLATFORM_AMD__)
__device__ __forceinline__ void await_cluster() {
  if (gridDim.x == 1) {
    __syncthreads();
    return;
  }
#if CUDART_VERSION >= 12080
  /* The usual barrier would wait for global memory too. */
  asm volatile("fence.release.sync_restrict::shared::cta.cluster;" ::: "memory");
  __cluster_barrier_arrive_relaxed();
#else
  __cluster_barrier_arrive();
#endif
  __cluster_barrier_wait();
}

template <typename T> __device__ __forceinline__ const T *in_block(int block, const T *shared) {
  return (const T *)__cluster_map_shared_rank(shared, block);
}
#else
__device__ __forceinline__ void await_cluster() { __syncthreads(); }
template <typename T> __device__ __forceinline__ const T *in_block(int, const T *shared) {
  return shared;
}
#endif

/* How many blocks a cluster of this kernel may have. */
template <auto KERNEL, int THREADS> int most_cluster_blocks() {
#ifdef __NVCC__
  static const int most = [] {
    int blocks = 1;
    cudaFuncAttributes attributes;
    const cudaLaunchConfig_t configuration = {16, THREADS, 0, nullptr, nullptr, 0};
    if (cudaFuncGetAttributes(&attributes, KERNEL) == cudaSuccess && attributes.ptxVersion >= 90 &&
        cudaFuncSetAttribute(KERNEL, cudaFuncAttributeNonPortableClusterSizeAllowed, 1) ==
            cudaSuccess)
      (void)cudaOccupancyMaxPotentialClusterSize(&blocks, KERNEL, &configuration);
    return blocks < 1 ? 1 : blocks;
  }();
  return most;
#else
  return 1;
#endif
}

#endif
