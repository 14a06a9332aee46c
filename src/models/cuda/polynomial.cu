/* Several Chebyshev steps in one march. Each step is a stage that runs one layer behind the last.
 */
#include "src/models/cuda/stencil.cuh"
#include "src/models/cuda/tuned.cuh"

namespace {

struct PolynomialLayer {
  Pair z, d, x;
};

template <int VARIANT> struct PolynomialStage {
  PolynomialLayer held; /* the last layer, whose z lacks the flux to the next one */
  Pair Ad; /* A d so far. Without a preconditioner, held.z has it subtracted already. */

  /* Takes a layer, and returns the one before it, a step further on. */
  template <typename Strip>
  __device__ __forceinline__ PolynomialLayer step(Strip &strip, PolynomialLayer layer,
                                                  const LayerOperator<VARIANT> &op, Recurrence by) {
    Pair d = by.a * layer.d + by.b * layer.z, flow = op.back * (held.d - d);
    PolynomialLayer done = held;
    done.z = held.z - (VARIANT & SCALED ? op.inverse_diagonal_before * (Ad + flow) : flow);
    Ad = op.times_mass(d) + op.outflow(strip, d) - flow;
    held = {VARIANT & SCALED ? layer.z : layer.z - Ad, d, layer.x + d};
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
    const int loading = VARIANT & THREE_D ? j : j + 1;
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

/* The most rows that a block marches over in 2D. Taller strips reread fewer margin rows. */
constexpr int POLYNOMIAL_ROWS = 512;

template <int VARIANT>
constexpr int COMPILED_STEPS = (VARIANT & THREE_D) != 0 ? MOST_FUSED_STEPS_3D : MOST_FUSED_STEPS;

/* Each step needs more registers, and how many there are depends on the GPU and its compiler. */
template <int VARIANT, int STEPS = COMPILED_STEPS<VARIANT>> int steps_that_fit(Backend *backend) {
  if constexpr (STEPS > 1)
    if (!fits_in_registers(backend, (const void *)cheby_steps<STEPS, VARIANT>,
                           STRIP_THREADS<VARIANT>))
      return steps_that_fit<VARIANT, STEPS - 1>(backend);
  return STEPS;
}

template <int VARIANT, int STEPS = COMPILED_STEPS<VARIANT>>
void launch_cheby_steps(Backend *backend, const Launch *launch) {
  ARGUMENTS_FROM(launch, cheby_steps);
  if (arguments.steps.count == STEPS)
    march<STEPS, VARIANT, cheby_steps<STEPS, VARIANT>>(backend, launch, POLYNOMIAL_ROWS);
  else if constexpr (STEPS > 1)
    launch_cheby_steps<VARIANT, STEPS - 1>(backend, launch);
}

} // namespace

Launcher polynomial_launcher(CopyId copy) {
  switch (copy) {
    PRECONDITIONERS(CASE, cheby_steps, 0, launch_cheby_steps)
  default:
    return nullptr;
  }
}

#define STEPS_CASE(name, variant, ...)                                                             \
  case COPY_##name:                                                                                \
    return steps_that_fit<(variant)>(backend);

int most_fused_steps(Backend *backend, CopyId copy) {
  switch (copy) {
    PRECONDITIONERS(STEPS_CASE, cheby_steps, 0, )
  default:
    return 1;
  }
}
