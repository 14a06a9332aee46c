#include "solvers/cycle.h"

static bool is_fused(Element element, KernelId kernel) {
  return element == FLOATS && device_has_tuned(kernel);
}

/* Each half sweep is right on a box one cell smaller, and the last is right to `margin`. */
static void smooth(const Level *level, Element element, Buffer z, int first_colour, int margin) {
  for (int n = 0; n < HALF_SWEEPS; n++) {
    bool is_from_zero = n == 0 && z == level->smoothed;
    KernelId kernel =
        is_from_zero ? TYPED_KERNEL(first_smooth, element) : TYPED_KERNEL(smooth, element);
    Launch launch = LAUNCH_ON(&level->grid, kernel, level->kx, level->ky, level->rhs, z);
    launch.parameters.colour = (first_colour + n) & 1;
    launch_over(launch, grid_around(&level->grid, margin + HALF_SWEEPS - 1 - n));
  }
}

/* It smooths far enough beyond the tile for the way up to need no exchange. */
static void go_down(const Level *level, Element element) {
  Launch launch = LAUNCH_ON(&level->grid, KERNEL_cycle_down, level->kx, level->ky, level->rhs,
                            level->smoothed, level->coarse_rhs);
  if (is_fused(element, launch.kernel)) {
    launch_over(launch, grid_around(&level->grid, HALF_SWEEPS));
    return;
  }
  smooth(level, element, level->smoothed, RED, HALF_SWEEPS);
  launch.kernel = TYPED_KERNEL(restrict, element);
  launch_over(launch, launch.parameters.coarse_box);
}

static void go_up(const Level *level, Element element, int flags) {
  const Grid *grid = &level->grid;
  KernelId fused = flags == NO_GLOBAL_SUM ? KERNEL_cycle_up : KERNEL_cycle_top;
  if (is_fused(element, fused)) {
    launch_summed(LAUNCH_ON(grid, fused, level->kx, level->ky, level->rhs, level->smoothed,
                            level->coarse_z, level->z),
                  flags);
    return;
  }
  launch_over(
      LAUNCH_ON(grid, TYPED_KERNEL(prolong, element), level->smoothed, level->coarse_z, level->z),
      grid_around(grid, HALF_SWEEPS));
  smooth(level, element, level->z, BLACK, 0);
  if (flags != NO_GLOBAL_SUM)
    launch_summed(LAUNCH_ON(grid, TYPED_KERNEL(cycle_sums, element), level->kx, level->ky,
                            level->rhs, level->z),
                  flags);
}

void cycle_apply(const Hierarchy *hierarchy, int flags) {
  Element element = hierarchy->element;
  for (int n = 0; n < hierarchy->level_count; n++) {
    const Level *level = &hierarchy->levels[n];
    profile_set_level(n);
    transfer_now(level->arrive, (Cargo){element, level->arriving_rhs, NULL},
                 (Cargo){element, level->rhs, NULL});
    go_down(level, element);
  }
  for (int n = hierarchy->level_count - 1; n >= 0; n--) {
    const Level *level = &hierarchy->levels[n];
    profile_set_level(n);
    go_up(level, element, n == 0 ? flags : NO_GLOBAL_SUM);
    if (level->leave)
      transfer_now(level->leave, (Cargo){element, level->z, NULL},
                   (Cargo){element, level->leaving_z, NULL});
  }
  profile_set_level(NO_LEVEL);
  work_done.operator_applications += HALF_SWEEPS + 1; /* four sweeps and a residual */
}
