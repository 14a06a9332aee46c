#include "src/models/host/tuned.h"

#define FACTS_OF(name, sums, bytes, function, variant, ...) [KERNEL_##name] = {variant, sums > 0},
static const struct {
  short variant;
  bool has_sums;
} FACTS[KERNEL_COUNT] = {KERNELS(FACTS_OF) FUSED_KERNELS(FACTS_OF)};

int host_variant_of(const Launch *launch) { return FACTS[launch->kernel].variant; }

bool host_has_sums(const Launch *launch) { return FACTS[launch->kernel].has_sums; }

Sums sum_only_over(Box counted, BandKernel kernel, const Launch *launch, Band band) {
  for (int n = 0; n < SLABS; n++)
    kernel(launch, (Band){slab_around(band.box, counted, n), band.scratch});
  return kernel(launch, (Band){box_overlap(band.box, counted), band.scratch});
}

#define LAUNCHER(name)                                                                             \
  static void launch_##name(Backend *backend, const Launch *launch) {                              \
    run_in_bands(backend, launch, host_##name, host_has_sums(launch));                             \
  }
LAUNCHER(cg_pass)
LAUNCHER(cg_two_steps)
LAUNCHER(cheby_steps)
LAUNCHER(cycle_down_float)
LAUNCHER(cycle_up_float)
LAUNCHER(cycle_down_double)
LAUNCHER(cycle_up_double)

/* clang-format off */
#define CG_KERNEL(suffix, V) (KEEPS_Z(V) ? KERNEL_cg_pass##suffix : KERNEL_cg_lean##suffix)
#define TUNED_FOR(unused, OP, V, ...) \
  [CG_KERNEL(OP, V)]            = launch_cg_pass, \
  [CG_KERNEL(_diag##OP, V)]     = launch_cg_pass, \
  [CG_KERNEL(_u##OP, V)]        = launch_cg_pass, \
  [CG_KERNEL(_diag_u##OP, V)]   = launch_cg_pass, \
  [KERNEL_cheby_steps##OP]      = launch_cheby_steps, \
  [KERNEL_cheby_steps_diag##OP] = launch_cheby_steps, \
  [KERNEL_cycle_down##OP]       = launch_cycle_down_float, \
  [KERNEL_cycle_up##OP]         = launch_cycle_up_float, \
  [KERNEL_cycle_top##OP]        = launch_cycle_up_float, \
  [KERNEL_cycle_down_double##OP] = launch_cycle_down_double, \
  [KERNEL_cycle_up_double##OP]  = launch_cycle_up_double, \
  [KERNEL_cycle_top_double##OP] = launch_cycle_up_double,
#define TUNED_FOR_FLAT(unused, OP, ...) \
  [KERNEL_cg_two_steps##OP]        = launch_cg_two_steps, \
  [KERNEL_cg_two_steps_diag##OP]   = launch_cg_two_steps, \
  [KERNEL_cg_two_steps_u##OP]      = launch_cg_two_steps, \
  [KERNEL_cg_two_steps_diag_u##OP] = launch_cg_two_steps,
/* clang-format on */

Launcher host_tuned_launcher(KernelId kernel) {
  static const Launcher TUNED[KERNEL_COUNT] = {OPERATORS(TUNED_FOR, )
                                                   FLAT_OPERATORS(TUNED_FOR_FLAT, )};
  return TUNED[kernel];
}
