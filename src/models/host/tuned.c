#include "src/models/host/tuned.h"

#define FACTS_OF(name, sums, bytes, function, variant, ...) [KERNEL_##name] = {variant, sums > 0},
static const struct {
  short variant;
  bool has_sums;
} FACTS[KERNEL_COUNT] = {FUSED_KERNELS(FACTS_OF)};

int host_variant_of(const Launch *launch) { return FACTS[launch->kernel].variant; }

bool host_has_sums(const Launch *launch) { return FACTS[launch->kernel].has_sums; }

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
  run_in_bands(backend, launch, host_cycle_up, host_has_sums(launch));
}

/* clang-format off */
#define TUNED_FOR(ENTRY, OP, ...) \
  ENTRY(cg_lean##OP, cg_lean)         ENTRY(cg_lean_diag##OP, cg_lean) \
  ENTRY(cg_lean_u##OP, cg_lean)       ENTRY(cg_lean_diag_u##OP, cg_lean) \
  ENTRY(cheby_steps##OP, cheby_steps) ENTRY(cheby_steps_diag##OP, cheby_steps) \
  ENTRY(cycle_down##OP, cycle_down)   ENTRY(cycle_up##OP, cycle_up) ENTRY(cycle_top##OP, cycle_up)
/* clang-format on */
#define LAUNCHER_ENTRY(name, launcher) [KERNEL_##name] = launch_##launcher,

Launcher host_tuned_launcher(KernelId kernel) {
  static const Launcher TUNED[KERNEL_COUNT] = {OPERATORS(TUNED_FOR, LAUNCHER_ENTRY)};
  return TUNED[kernel];
}
