/* Several Chebyshev steps in one march. Each step is a stage that runs one layer behind the last.
 */
#ifndef TEALEAF_SRC_MODELS_CUDA_POLYNOMIAL_CUH
#define TEALEAF_SRC_MODELS_CUDA_POLYNOMIAL_CUH

#include "src/models/cuda/stencil.cuh"

struct PolynomialLayer {
  Pair z, d, x;
};

template <int VARIANT> struct PolynomialStage {
  PolynomialLayer held; /* it still lacks the flow through the faces ahead */
  Pair image;           /* A d so far. Without a preconditioner, it is already taken from z. */

  /* Takes a layer, and returns the one before it, a step further on. */
  template <typename Strip>
  __device__ __forceinline__ PolynomialLayer step(Strip &strip, PolynomialLayer layer,
                                                  const LayerOperator<VARIANT> &op, Recurrence by) {
    Pair d = by.a * layer.d + by.b * layer.z, flow = op.back * (held.d - d);
    PolynomialLayer done = held;
    done.z = held.z - (VARIANT & SCALED ? op.inverse_diagonal_before * (image + flow) : flow);
    image = op.times_mass(d) + op.outflow(strip, d) - flow;
    held = {VARIANT & SCALED ? layer.z : layer.z - image, d, layer.x + d};
    return done;
  }
};

template <int STEPS, int VARIANT>
__global__ void __launch_bounds__(STRIP_THREADS<VARIANT>)
    cheby_steps(Common common, cheby_steps_arguments arguments) {
  Strip<STEPS, VARIANT> strip(common);
  auto load_layer = [&](int j) {
    return PolynomialLayer{strip.load(arguments.z, j), strip.load(arguments.d, j),
                           strip.load_own(arguments.x, j)};
  };
  await_earlier_kernels();
  PolynomialLayer coming = load_layer(strip.first - STEPS);
  Coefficients coming_coefficients = load_coefficients(strip, arguments, strip.first - STEPS);
  if (common.state->scalars.progress != RUNNING)
    return;

  PolynomialStage<VARIANT> stages[STEPS] = {};
  LayerOperators<STEPS, VARIANT> operators = {};
#pragma unroll 1
  for (int j = strip.first - STEPS; j < strip.end + STEPS; j++) {
    PolynomialLayer layer = coming;
    Coefficients coefficients = coming_coefficients;
    if (j + 1 < strip.end + STEPS) {
      coming = load_layer(j + 1);
      coming_coefficients = load_coefficients(strip, arguments, j + 1);
    }
    const int loading = VARIANT & DEEP ? j : j + 1;
    strip.prefetch(arguments.c, loading);
    strip.prefetch(arguments.z, loading);
    strip.prefetch(arguments.d, loading);
    strip.prefetch(arguments.x, loading);
    operators.add(strip, arguments.weights, coefficients);
#pragma unroll
    for (int n = 0; n < STEPS; n++)
      layer = stages[n].step(strip, layer, operators.of[n], arguments.steps.of[n]);
    strip.store(arguments.next_z, j - STEPS, layer.z);
    strip.store(arguments.next_d, j - STEPS, layer.d);
    strip.store(arguments.x, j - STEPS, layer.x);
  }
}

#endif
