/* What the V-cycle's kernels need of each precision. */
#ifndef TEALEAF_SRC_MODELS_CUDA_PRECISION_CUH
#define TEALEAF_SRC_MODELS_CUDA_PRECISION_CUH

#include "src/models/cuda/runtime.cuh"

template <typename Real> struct Precision;

template <> struct Precision<float> {
  using Two = float2;
  using Four = float4;
  using Advance = mg_advance_float_arguments;
  using Down = cycle_down_float_arguments;
  using Up = cycle_up_float_arguments;
  using Sweep = node_sweep_float_arguments;
  using Restrict = node_restrict_float_arguments;
  using Sweeps = node_sweeps_float_arguments;
  static __device__ __forceinline__ float quotient(float a, float b) {
#ifdef __HIP_PLATFORM_AMD__
    return __fdividef(a, b);
#else
    /* b is a diagonal entry, so it needs no test for being tiny. */
    float inverse;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(b));
    return a * inverse;
#endif
  }
  static __device__ __forceinline__ float cells_in(Spans spans, int variant, int i, int j, int k) {
    return cells_in_float(spans, variant, i, j, k);
  }
};

template <> struct Precision<double> {
  using Two = double2;
  struct alignas(16) Four {
    double x, y, z, w;
  };
  using Advance = mg_advance_double_arguments;
  using Down = cycle_down_double_arguments;
  using Up = cycle_up_double_arguments;
  using Sweep = node_sweep_double_arguments;
  using Restrict = node_restrict_double_arguments;
  using Sweeps = node_sweeps_double_arguments;
  static __device__ __forceinline__ double quotient(double a, double b) {
#ifdef __HIP_PLATFORM_AMD__
    return a / b;
#else
    /* Two Newton steps. b is a diagonal entry, so it needs no branch for 0, infinity or NaN. */
    double inverse;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(b));
    inverse = fma(fma(-b, inverse, 1.0), inverse, inverse);
    return a * fma(fma(-b, inverse, 1.0), inverse, inverse);
#endif
  }
  static __device__ __forceinline__ double cells_in(Spans spans, int variant, int i, int j, int k) {
    return cells_in_double(spans, variant, i, j, k);
  }
};

#endif
