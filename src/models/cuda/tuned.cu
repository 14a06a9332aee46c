/* The table of hand-tuned kernels for CUDA and HIP. */
#include "src/models/cuda/cg.cuh"
#include "src/models/cuda/cg_blocks.cuh"
#include "src/models/cuda/cg_two_steps.cuh"
#include "src/models/cuda/cycle.cuh"
#include "src/models/cuda/cycle_3d.cuh"
#include "src/models/cuda/polynomial.cuh"
#ifndef TEALEAF_HIP
#include "src/models/cuda/cg_resident.cuh"
#endif

namespace {

/* The most rows that a block marches over in 2D. The taller, the fewer are read twice. */
constexpr int CG_ROWS = 256, TWO_STEPS_ROWS = 512, ADVANCE_ROWS = 32, POLYNOMIAL_ROWS = 512;

template <int VARIANT> void launch_cg_lean(Backend *backend, const Launch *launch) {
  march<CG_REACH, VARIANT, cg_lean<VARIANT>>(backend, launch, CG_ROWS);
}

template <int VARIANT> void launch_cg_two_steps(Backend *backend, const Launch *launch) {
  march<TWO_STEPS_REACH, VARIANT, cg_two_steps<VARIANT>>(backend, launch, TWO_STEPS_ROWS);
}

#ifndef TEALEAF_HIP
template <int VARIANT, int ROWS = MOST_BAND_ROWS>
void launch_cg_resident(Backend *backend, const Launch *launch) {
  const GridShape shape = plots_for(backend, launch->parameters.box);
  if (shape.block_rows == ROWS)
    enqueue(backend, (const void *)cg_resident<VARIANT, ROWS>, *launch, shape);
  else if constexpr (ROWS > BAND_ROWS_STEP)
    launch_cg_resident<VARIANT, ROWS - BAND_ROWS_STEP>(backend, launch);
}
#endif

template <int VARIANT> void launch_cg_block_pass(Backend *backend, const Launch *launch) {
  march<BLOCK_PASS_REACH, VARIANT, cg_block_pass<VARIANT>>(backend, launch, CG_ROWS, BLOCK_ROWS);
}

template <int VARIANT, typename Real>
void launch_mg_advance(Backend *backend, const Launch *launch) {
  march<ADVANCE_REACH, VARIANT, mg_advance<VARIANT, Real>>(backend, launch, ADVANCE_ROWS);
}

template <int VARIANT>
constexpr int COMPILED_STEPS = (VARIANT & DEEP) != 0 ? MOST_FUSED_STEPS_3D : MOST_FUSED_STEPS;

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

template <auto FUNCTION> void launch_squares(Backend *backend, const Launch *launch) {
  Box box = launch->parameters.box;
  int64_t squares =
      (int64_t)squares_along(box.lo[X], box.hi[X]) * squares_along(box.lo[Y], box.hi[Y]);
  enqueue(backend, (const void *)FUNCTION, *launch, {squares, SQUARE_THREADS, 0});
}

template <auto FUNCTION, typename Real> void launch_prisms(Backend *backend, const Launch *launch) {
  static const int resident = resident_blocks((const void *)FUNCTION, PRISM_THREADS<Real>);
  const Box box = launch->parameters.box;
  const int64_t prisms = (int64_t)prisms_along<Real>(box, X) * prisms_along<Real>(box, Y);
  const int planes = box.hi[Z] - round_down(box.lo[Z], 2);
  const int layers = layers_for_planes(prisms, planes, resident * multiprocessors(backend),
                                       2 * HALF_SWEEPS + 3, 2);
  enqueue(backend, (const void *)FUNCTION, *launch,
          {prisms * divide_up(planes, layers), PRISM_THREADS<Real>, layers});
}

template <int VARIANT, typename Real> constexpr Launcher cycle_down_launcher() {
  if constexpr (VARIANT & DEEP)
    return launch_prisms<cycle_down_3d<VARIANT, Real>, Real>;
  else
    return launch_squares<cycle_down<VARIANT, Real>>;
}

template <int SUMS, int VARIANT, typename Real> constexpr Launcher cycle_up_launcher() {
  if constexpr (VARIANT & DEEP)
    return launch_prisms<cycle_up_3d<SUMS, VARIANT, Real>, Real>;
  else
    return launch_squares<cycle_up<SUMS, VARIANT, Real>>;
}

} // namespace

#define CASE(name, ...)                                                                            \
  case KERNEL_##name:                                                                              \
    return __VA_ARGS__;

#define CYCLE_CASES(SUFFIX, V, Real)                                                               \
  CASE(cycle_down##SUFFIX, cycle_down_launcher<(V), Real>())                                       \
  CASE(cycle_up##SUFFIX, cycle_up_launcher<0, (V), Real>())                                        \
  CASE(cycle_top##SUFFIX, cycle_up_launcher<2, (V), Real>())

#define CASES_OF(unused, OP, V, ...)                                                               \
  CASE(cg_lean##OP, launch_cg_lean<(V)>)                                                           \
  CASE(cg_lean_diag##OP, launch_cg_lean<(V) | SCALED>)                                             \
  CASE(cg_lean_u##OP, launch_cg_lean<(V) | UPDATES_X>)                                             \
  CASE(cg_lean_diag_u##OP, launch_cg_lean<(V) | SCALED | UPDATES_X>)                               \
  CASE(mg_advance_float##OP, launch_mg_advance<(V), float>)                                        \
  CASE(mg_advance_u_float##OP, launch_mg_advance<(V) | UPDATES_X, float>)                          \
  CASE(mg_advance_double##OP, launch_mg_advance<(V), double>)                                      \
  CASE(mg_advance_u_double##OP, launch_mg_advance<(V) | UPDATES_X, double>)                        \
  CASE(cheby_steps##OP, launch_cheby_steps<(V)>)                                                   \
  CASE(cheby_steps_diag##OP, launch_cheby_steps<(V) | SCALED>)                                     \
  CYCLE_CASES(OP, V, float)                                                                        \
  CYCLE_CASES(_double##OP, V, double)

/* In 3D their margins would cost more than they save. */
#define FLAT_CASES_OF(unused, OP, V, ...)                                                          \
  CASE(cg_two_steps##OP, launch_cg_two_steps<(V)>)                                                 \
  CASE(cg_two_steps_diag##OP, launch_cg_two_steps<(V) | SCALED>)                                   \
  CASE(cg_two_steps_u##OP, launch_cg_two_steps<(V) | UPDATES_X>)                                   \
  CASE(cg_two_steps_diag_u##OP, launch_cg_two_steps<(V) | SCALED | UPDATES_X>)                     \
  CASE(cg_pass_block##OP, launch_cg_block_pass<(V)>)                                               \
  CASE(cg_pass_block_u##OP, launch_cg_block_pass<(V) | UPDATES_X>)

Launcher tuned_launcher(KernelId kernel) {
  switch (kernel) {
    OPERATORS(CASES_OF, )
    FLAT_OPERATORS(FLAT_CASES_OF, )
#ifndef TEALEAF_HIP
    CASE(cg_resident, launch_cg_resident<0>)
    CASE(cg_resident_diag, launch_cg_resident<SCALED>)
#endif
  default:
    return nullptr;
  }
}

#define STEPS_CASES_OF(unused, OP, V, ...)                                                         \
  CASE(cheby_steps##OP, steps_that_fit<(V)>(backend))                                              \
  CASE(cheby_steps_diag##OP, steps_that_fit<(V) | SCALED>(backend))

int most_fused_steps(Backend *backend, KernelId kernel) {
  switch (kernel) {
    OPERATORS(STEPS_CASES_OF, )
  default:
    return 1;
  }
}

#ifdef TEALEAF_HIP
bool holds_on_chip(Backend *, Box) { return false; }
#else
bool holds_on_chip(Backend *backend, Box box) { return plots_for(backend, box).blocks > 0; }
#endif
