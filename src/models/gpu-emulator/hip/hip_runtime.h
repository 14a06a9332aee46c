/* As much of HIP as the hip model uses, for a host compiler. Every call is done when it returns, so
 * streams and events mean nothing here, and nor does memory ordering. */
#ifndef TEALEAF_SRC_MODELS_GPU_EMULATOR_HIP_HIP_RUNTIME_H
#define TEALEAF_SRC_MODELS_GPU_EMULATOR_HIP_HIP_RUNTIME_H

#include <algorithm>
#include <cmath>
#include <cstring>

#include "src/models/gpu-emulator/grid.hpp"

/* ---- The language of kernels ---- */

#define __HIP_PLATFORM_AMD__
#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static
#define __align__(bytes) alignas(bytes)

using std::max, std::min;

struct alignas(8) float2 {
  float x, y;
};
struct alignas(16) float4 {
  float x, y, z, w;
};
struct alignas(16) double2 {
  double x, y;
};

inline double2 make_double2(double x, double y) { return {x, y}; }
inline float __fdividef(float a, float b) { return a / b; }
inline void __threadfence() {}

inline unsigned atomicInc(unsigned *counter, unsigned highest) {
  const unsigned old = *counter;
  *counter = old >= highest ? 0 : old + 1;
  return old;
}

template <typename T> T shuffle_value(T value, int distance, int width, const char *site) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof value);
  bits = emulator::shuffle(bits, distance, width, site);
  memcpy(&value, &bits, sizeof value);
  return value;
}

#define QUOTED(line) #line
#define SITE(line) __FILE__ ":" QUOTED(line)
#define __syncthreads() emulator::barrier(SITE(__LINE__))
#define __shfl_down(value, distance, width) shuffle_value(value, distance, width, SITE(__LINE__))
#define __shfl_up(value, distance, width) shuffle_value(value, -(distance), width, SITE(__LINE__))

/* ---- The runtime ---- */

/* An error is its own message. */
using hipError_t = const char *;
inline constexpr hipError_t hipSuccess = nullptr, hipErrorNotReady = "the device is busy";
inline const char *hipGetErrorString(hipError_t error) { return error; }

using hipStream_t = void *;
using hipEvent_t = void *;
enum {
  hipMemcpyHostToDevice,
  hipMemcpyDeviceToHost,
  hipHostRegisterDefault,
  hipEventDisableTiming,
  hipStreamNonBlocking
};

struct hipDeviceProp_t {
  char name[64], gcnArchName[16];
  int multiProcessorCount, warpSize;
};

struct hipFuncAttributes {
  size_t localSizeBytes;
};

hipError_t hipRuntimeGetVersion(int *version);
hipError_t hipGetDeviceCount(int *count);
hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device);
hipError_t hipDeviceGetPCIBusId(char *address, int room, int device);
hipError_t hipDeviceGetStreamPriorityRange(int *least, int *most);
hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *kernel);
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                        int threads, size_t shared_bytes);

hipError_t hipMemGetInfo(size_t *free_bytes, size_t *total_bytes);
hipError_t hipMalloc(void **memory, size_t bytes);
hipError_t hipFree(void *memory);
hipError_t hipMemset(void *to, int byte, size_t bytes);
hipError_t hipMemcpy(void *to, const void *from, size_t bytes, int direction);
hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, int direction, hipStream_t);

hipError_t hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                           size_t shared_bytes, hipStream_t);

template <typename... Ignored> hipError_t succeed(Ignored...) { return hipSuccess; }
#define hipSetDevice succeed
#define hipGetLastError succeed
#define hipDeviceSynchronize succeed
#define hipHostRegister succeed
#define hipHostUnregister succeed
#define hipEventCreateWithFlags succeed
#define hipEventRecord succeed
#define hipEventDestroy succeed
#define hipStreamCreateWithPriority succeed
#define hipStreamWaitEvent succeed
#define hipStreamQuery succeed
#define hipStreamSynchronize succeed
#define hipStreamDestroy succeed

#endif
