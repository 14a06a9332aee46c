/* Several Chebyshev steps in one march. Each step is a stage that runs one row behind the last. */
#ifndef TEALEAF_SRC_MODELS_CUDA_POLYNOMIAL_CUH
#define TEALEAF_SRC_MODELS_CUDA_POLYNOMIAL_CUH

#include "src/models/cuda/strip.cuh"

template <int STEPS> constexpr int POLYNOMIAL_MARGIN = (STEPS + 1) / 2 * 2;

struct PolynomialRow {
  Pair z, d, x;
};

template <bool IS_SCALED> struct PolynomialStage {
  PolynomialRow held; /* it still lacks the flow through its north faces */
  Pair image;         /* A d so far. Without a preconditioner, it is already taken from z. */

  /* Takes a row, and returns the one below it, a step further on. */
  __device__ __forceinline__ PolynomialRow step(PolynomialRow row, RowOperator op, double a,
                                                double b) {
    Pair d = a * row.d + b * row.z, flow = op.south_faces * (held.d - d);
    PolynomialRow done = held;
    done.z = held.z - (IS_SCALED ? op.inverse_diagonal_below * (image + flow) : flow);
    image = d + sideways_outflow(op.east_faces, d) - flow;
    held = {IS_SCALED ? row.z : row.z - image, d, row.x + d};
    return done;
  }
};

template <int STEPS, bool IS_SCALED>
__global__ void __launch_bounds__(STRIP_THREADS)
    cheby_steps(Common common, cheby_steps_arguments arguments) {
  const Strip<POLYNOMIAL_MARGIN<STEPS>> strip(common);
  auto load_row = [&](int j) {
    return PolynomialRow{strip.load(arguments.z, j), strip.load(arguments.d, j),
                         strip.load_own(arguments.x, j)};
  };
  await_earlier_kernels();
  PolynomialRow coming = load_row(strip.y0 - STEPS);
  Pair coming_c = strip.load(arguments.c, strip.y0 - STEPS);
  if (common.state->scalars.progress != RUNNING)
    return;

  PolynomialStage<IS_SCALED> stages[STEPS] = {};
  RowOperators<STEPS, IS_SCALED> operators = {};
  for (int j = strip.y0 - STEPS; j < strip.y1 + STEPS; j++) {
    PolynomialRow row = coming;
    Pair c = coming_c;
    if (j + 1 < strip.y1 + STEPS) {
      coming = load_row(j + 1);
      coming_c = strip.load(arguments.c, j + 1);
    }
    operators.add_row(arguments.weights, c);
#pragma unroll
    for (int n = 0; n < STEPS; n++)
      row = stages[n].step(row, operators.of[n], arguments.steps.of[n].a, arguments.steps.of[n].b);
    strip.store(arguments.next_z, j - STEPS, row.z);
    strip.store(arguments.next_d, j - STEPS, row.d);
    strip.store(arguments.x, j - STEPS, row.x);
  }
}

#endif
