/* Lets the headers of HIP 5 compile with CUDA 13. HIP calls whose CUDA counterpart was removed or
 * changed return "not supported", and five device properties that CUDA dropped read 0. */
#ifndef TEALEAF_SRC_MODELS_HIP_HIP5_ON_CUDA13_CUH
#define TEALEAF_SRC_MODELS_HIP_HIP5_ON_CUDA13_CUH

#include <cuda.h>
#include <cuda_runtime.h>
#include <hip/hip_version.h>

#if HIP_VERSION_MAJOR == 5 && CUDART_VERSION >= 13000
#pragma GCC system_header
struct Cuda12DeviceProp : cudaDeviceProp {
  int clockRate = 0, memoryClockRate = 0, computeMode = 0, cooperativeMultiDeviceLaunch = 0,
      kernelExecTimeoutEnabled = 0;
};
template <class T, int D, cudaTextureReadMode M> struct texture;
#pragma push_macro("cuCtxCreate")
#undef cuCtxCreate
#define cuCtxCreate(c, f, d) cuCtxCreate_v4(c, nullptr, f, d)
#define cudaDeviceProp Cuda12DeviceProp
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrReserved96
#define cudaMemAdvise(...) cudaErrorNotSupported
#define cudaMemPrefetchAsync(...) cudaErrorNotSupported
#define cudaBindTexture(...) cudaErrorNotSupported
#define cudaBindTexture2D(...) cudaErrorNotSupported
#define cudaBindTextureToArray(...) cudaErrorNotSupported
#define cudaUnbindTexture(...) cudaErrorNotSupported
#define cudaGetTextureAlignmentOffset(...) cudaErrorNotSupported
#define cudaLaunchCooperativeKernelMultiDevice(...) cudaErrorNotSupported
#define cudaGraphAddDependencies(...) cudaErrorNotSupported
#define cudaGraphRemoveDependencies(...) cudaErrorNotSupported
#define cudaGraphGetEdges(...) cudaErrorNotSupported
#define cudaGraphNodeGetDependencies(...) cudaErrorNotSupported
#define cudaGraphNodeGetDependentNodes(...) cudaErrorNotSupported
#define cudaStreamGetCaptureInfo_v2(...) cudaErrorNotSupported
#define cudaStreamUpdateCaptureDependencies(...) cudaErrorNotSupported
#include <hip/hip_runtime.h>
#undef cudaMemAdvise
#undef cudaMemPrefetchAsync
#undef cudaBindTexture
#undef cudaBindTexture2D
#undef cudaBindTextureToArray
#undef cudaUnbindTexture
#undef cudaGetTextureAlignmentOffset
#undef cudaLaunchCooperativeKernelMultiDevice
#undef cudaGraphAddDependencies
#undef cudaGraphRemoveDependencies
#undef cudaGraphGetEdges
#undef cudaGraphNodeGetDependencies
#undef cudaGraphNodeGetDependentNodes
#undef cudaStreamGetCaptureInfo_v2
#undef cudaStreamUpdateCaptureDependencies
#undef cudaDeviceProp
#undef cudaDevAttrCooperativeMultiDeviceLaunch
#pragma pop_macro("cuCtxCreate")
#endif

#endif
