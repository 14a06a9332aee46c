/* CUDA and HIP differ in their prefix and little else. GPU(Malloc) is cudaMalloc or hipMalloc. */
#ifndef TEALEAF_SRC_MODELS_CUDA_RUNTIME_CUH
#define TEALEAF_SRC_MODELS_CUDA_RUNTIME_CUH

#ifdef TEALEAF_HIP
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
typedef hipDeviceProp_t DeviceProperties;
#else
#include <cuda_runtime.h>
#define GPU(name) cuda##name
typedef cudaDeviceProp DeviceProperties;
#endif

#include "src/models/model.h"

/* Kernels exchange values within groups of at most this many lanes. A wavefront of 64 holds two
 * such groups, so every lane of a block takes the same path to each shuffle. */
constexpr int LANES = 32;

#ifdef __HIP_PLATFORM_AMD__
#define SHUFFLE(kind, value, distance, width) __shfl_##kind(value, distance, width)
#else
#define SHUFFLE(kind, value, distance, width) __shfl_##kind##_sync(~0U, value, distance, width)
#endif

/* Lanes at the end of a group get their own value back. */
template <int WIDTH = LANES, typename T> __device__ __forceinline__ T from_next_lane(T value) {
  return SHUFFLE(down, value, 1, WIDTH);
}

template <int WIDTH = LANES, typename T> __device__ __forceinline__ T from_previous_lane(T value) {
  return SHUFFLE(up, value, 1, WIDTH);
}

/* Asks the second-level cache for what will be loaded soon. It takes no registers. */
__device__ __forceinline__ void prefetch_to_cache(const void *address) {
#ifdef __HIP_PLATFORM_AMD__
  (void)address;
#else
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
#endif
}

/* What every kernel is given, before its own arguments. */
struct Common {
  Parameters parameters;
  SolverState *state;
  double *block_sums;
  unsigned *blocks_done;
  int block_rows;
};

struct GridShape {
  int64_t blocks;
  int threads, block_rows;
  size_t resident_bytes = 0; /* of shared memory, for blocks that must all run at once */
  bool is_cluster = false;
};

/* Every thread calls this before it touches memory. From Hopper on, a kernel is started while the
 * one before it ends, which hides most of the gap between them. */
__device__ __forceinline__ void await_earlier_kernels() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && !defined(__HIP_PLATFORM_AMD__)
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/* Queues a kernel on a one-dimensional grid. */
void enqueue(Backend *backend, const void *kernel, const Launch &launch, GridShape shape);

/* How many blocks of a kernel one multiprocessor runs at once. */
int resident_blocks(const void *kernel, int threads);
int multiprocessors(Backend *backend);

/* Whether a kernel spills no register, and leaves room for a second wavefront on a SIMD. */
bool fits_in_registers(Backend *backend, const void *kernel, int threads);

size_t resident_bytes(Backend *backend); /* most shared memory for a cooperative block, or 0 */

#endif
