/* Several Chebyshev steps in one march. Each step is a stage that runs one row behind the last. */
#ifndef TEALEAF_SRC_MODELS_CUDA_POLYNOMIAL_CUH
#define TEALEAF_SRC_MODELS_CUDA_POLYNOMIAL_CUH

#include "src/models/cuda/strip.cuh"

template <int STEPS> constexpr int POLYNOMIAL_MARGIN = (STEPS + 1) / 2 * 2;

struct PolynomialRow {
  Pair z, d, x;
};

template <bool SCALED> struct PolynomialStage {
  PolynomialRow held; /* it still lacks the flow through its north faces */
  Pair image;         /* A d so far. Without a preconditioner, it is already taken from z. */

  /* Takes a row, and returns the one below it, a step further on. */
  __device__ __forceinline__ PolynomialRow step(PolynomialRow row, RowOperator op, double a,
                                                double b) {
    Pair d = a * row.d + b * row.z, flow = op.south_faces * (held.d - d);
    PolynomialRow done = held;
    done.z = held.z - (SCALED ? op.inverse_diagonal_below * (image + flow) : flow);
    image = d + sideways_outflow(op.east_faces, d) - flow;
    held = {SCALED ? row.z : row.z - image, d, row.x + d};
    return done;
  }
};

template <int STEPS, bool SCALED>
__global__ void __launch_bounds__(STRIP_THREADS) cheby_steps(Arguments arguments) {
  enum { C, Z, D, NEXT_Z, NEXT_D, X };
  void *const *field = arguments.fields;
  const Parameters &p = arguments.parameters;
  const Strip<POLYNOMIAL_MARGIN<STEPS>> strip(arguments);
  auto load_row = [&](int j) {
    return PolynomialRow{strip.load(field[Z], j), strip.load(field[D], j),
                         strip.load_own(field[X], j)};
  };
  await_earlier_kernels();
  PolynomialRow coming = load_row(strip.y0 - STEPS);
  Pair coming_c = strip.load(field[C], strip.y0 - STEPS);
  if (arguments.scalars->progress != RUNNING)
    return;

  PolynomialStage<SCALED> stages[STEPS] = {};
  RowOperators<STEPS, SCALED> operators = {};
  for (int j = strip.y0 - STEPS; j < strip.y1 + STEPS; j++) {
    PolynomialRow row = coming;
    Pair c = coming_c;
    if (j + 1 < strip.y1 + STEPS) {
      coming = load_row(j + 1);
      coming_c = strip.load(field[C], j + 1);
    }
    operators.add_row(p, c);
#pragma unroll
    for (int n = 0; n < STEPS; n++)
      row = stages[n].step(row, operators.of[n], p.a[n], p.b[n]);
    strip.store(field[NEXT_Z], j - STEPS, row.z);
    strip.store(field[NEXT_D], j - STEPS, row.d);
    strip.store(field[X], j - STEPS, row.x);
  }
}

#endif
