/* The table of hand-tuned kernels for CUDA and HIP. */
#include "src/models/cuda/cg.cuh"
#include "src/models/cuda/cycle.cuh"
#include "src/models/cuda/polynomial.cuh"

namespace {

/* The most rows that a block marches over. The taller, the fewer are read twice. */
constexpr int CG_ROWS = 256, ADVANCE_ROWS = 32, POLYNOMIAL_ROWS = 512;

template <int VARIANT> void launch_cg_lean(Backend *backend, const Launch *launch) {
  march<CG_MARGIN, cg_lean<VARIANT>>(backend, launch, CG_ROWS);
}

template <int VARIANT> void launch_mg_advance(Backend *backend, const Launch *launch) {
  march<ADVANCE_MARGIN, mg_advance<VARIANT>>(backend, launch, ADVANCE_ROWS);
}

template <bool IS_SCALED, int STEPS = MOST_FUSED_STEPS>
void launch_cheby_steps(Backend *backend, const Launch *launch) {
  ARGUMENTS_FROM(launch, cheby_steps);
  if (arguments.steps.count == STEPS)
    march<POLYNOMIAL_MARGIN<STEPS>, cheby_steps<STEPS, IS_SCALED>>(backend, launch,
                                                                   POLYNOMIAL_ROWS);
  else if constexpr (STEPS > 1)
    launch_cheby_steps<IS_SCALED, STEPS - 1>(backend, launch);
}

template <auto FUNCTION> void launch_squares(Backend *backend, const Launch *launch) {
  Box box = launch->parameters.box;
  int64_t squares =
      (int64_t)squares_along(box.lo[X], box.hi[X]) * squares_along(box.lo[Y], box.hi[Y]);
  enqueue(backend, (const void *)FUNCTION, *launch, {squares, SQUARE_THREADS, 0});
}

} // namespace

Launcher tuned_launcher(KernelId kernel) {
  switch (kernel) {
  case KERNEL_cg_lean:
    return launch_cg_lean<0>;
  case KERNEL_cg_lean_diag:
    return launch_cg_lean<SCALED>;
  case KERNEL_cg_lean_u:
    return launch_cg_lean<UPDATES_X>;
  case KERNEL_cg_lean_diag_u:
    return launch_cg_lean<SCALED | UPDATES_X>;
  case KERNEL_mg_advance_float:
    return launch_mg_advance<0>;
  case KERNEL_mg_advance_u_float:
    return launch_mg_advance<UPDATES_X>;
  case KERNEL_cheby_steps:
    return launch_cheby_steps<false>;
  case KERNEL_cheby_steps_diag:
    return launch_cheby_steps<true>;
  case KERNEL_cycle_down:
    return launch_squares<cycle_down>;
  case KERNEL_cycle_up:
    return launch_squares<cycle_up<0>>;
  case KERNEL_cycle_top:
    return launch_squares<cycle_up<2>>;
  default:
    return nullptr;
  }
}
