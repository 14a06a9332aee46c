#include "src/models/host/tuned.h"

static void launch_cg_lean(Backend *backend, const Launch *launch) {
  run_in_bands(backend, launch, host_cg_lean, true);
}

static void launch_cheby_steps(Backend *backend, const Launch *launch) {
  run_in_bands(backend, launch, host_cheby_steps, false);
}

static void launch_cycle_down(Backend *backend, const Launch *launch) {
  run_in_bands(backend, launch, host_cycle_down, false);
}

static void launch_cycle_up(Backend *backend, const Launch *launch) {
  run_in_bands(backend, launch, host_cycle_up, launch->kernel == KERNEL_cycle_top);
}

Launcher host_tuned_launcher(KernelId kernel) {
  static const Launcher TUNED[KERNEL_COUNT] = {
      [KERNEL_cg_lean] = launch_cg_lean,         [KERNEL_cg_lean_diag] = launch_cg_lean,
      [KERNEL_cg_lean_u] = launch_cg_lean,       [KERNEL_cg_lean_diag_u] = launch_cg_lean,
      [KERNEL_cheby_steps] = launch_cheby_steps, [KERNEL_cheby_steps_diag] = launch_cheby_steps,
      [KERNEL_cycle_down] = launch_cycle_down,   [KERNEL_cycle_up] = launch_cycle_up,
      [KERNEL_cycle_top] = launch_cycle_up};
  return TUNED[kernel];
}
