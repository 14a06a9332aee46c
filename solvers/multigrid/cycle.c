#include "solvers/multigrid/cycle.h"

#define LEVEL_OF(level)                                                                            \
  .kx = (level)->kx, .ky = (level)->ky, .rhs = (level)->rhs, .spans = (level)->spans

static bool is_fused(const Level *level, Element element, KernelId kernel) {
  return element == FLOATS && device_has_tuned(level->grid.context, kernel);
}

/* Each half sweep is right on a box one cell smaller, and the last is right to `margin`. */
static void smooth(const Level *level, Element element, Buffer z, int first_colour, int margin) {
  const Grid *grid = &level->grid;
  for (int n = 0; n < HALF_SWEEPS; n++) {
    bool is_from_zero = n == 0 && z == level->smoothed;
    KernelId kernel =
        is_from_zero ? TYPED_KERNEL(first_smooth, element) : TYPED_KERNEL(smooth, element);
    launch_over(grid->context,
                LAUNCH(grid, kernel, SMOOTH_TAKES, LEVEL_OF(level), .z = z,
                       .colour = (first_colour + n) & 1),
                grid_around(grid, margin + HALF_SWEEPS - 1 - n));
  }
}

/* It smooths far enough beyond the tile for the way up to need no exchange. */
static void go_down(const Level *level, Element element) {
  const Grid *grid = &level->grid;
  if (is_fused(level, element, KERNEL_cycle_down)) {
    launch_over(grid->context,
                LAUNCH(grid, KERNEL_cycle_down, CYCLE_DOWN_TAKES, LEVEL_OF(level),
                       .smoothed = level->smoothed, .coarse_rhs = level->coarse_rhs,
                       .coarse = level->coarse),
                grid_around(grid, HALF_SWEEPS));
    return;
  }
  smooth(level, element, level->smoothed, RED, HALF_SWEEPS);
  launch_over(grid->context,
              LAUNCH(grid, TYPED_KERNEL(restrict, element), RESTRICT_TAKES, LEVEL_OF(level),
                     .z = level->smoothed, .coarse_rhs = level->coarse_rhs,
                     .coarse = level->coarse),
              level->coarse.box);
}

#define CORRECTION_OF(level)                                                                       \
  .smoothed = (level)->smoothed, .coarse_z = (level)->coarse_z, .z = (level)->z,                   \
  .coarse = (level)->coarse

static void go_up(const Level *level, Element element, int flags) {
  const Grid *grid = &level->grid;
  KernelId fused = flags == NO_GLOBAL_SUM ? KERNEL_cycle_up : KERNEL_cycle_top;
  if (is_fused(level, element, fused)) {
    launch_summed(grid->context,
                  LAUNCH(grid, fused, CYCLE_UP_TAKES, LEVEL_OF(level), CORRECTION_OF(level)),
                  flags);
    return;
  }
  launch_over(grid->context,
              LAUNCH(grid, TYPED_KERNEL(prolong, element), PROLONG_TAKES, CORRECTION_OF(level)),
              grid_around(grid, HALF_SWEEPS));
  smooth(level, element, level->z, BLACK, 0);
  if (flags != NO_GLOBAL_SUM)
    launch_summed(grid->context,
                  LAUNCH(grid, TYPED_KERNEL(cycle_sums, element), CYCLE_SUMS_TAKES, LEVEL_OF(level),
                         .z = level->z),
                  flags);
}

void cycle_apply(const Hierarchy *hierarchy, int flags) {
  Profile *profile = hierarchy->levels->grid.context->profile;
  Element element = hierarchy->element;
  for (int n = 0; n < hierarchy->level_count; n++) {
    const Level *level = &hierarchy->levels[n];
    profile->level = n;
    transfer_now(level->arrive, (Cargo){element, level->arriving_rhs, NULL},
                 (Cargo){element, level->rhs, NULL});
    go_down(level, element);
  }
  for (int n = hierarchy->level_count - 1; n >= 0; n--) {
    const Level *level = &hierarchy->levels[n];
    profile->level = n;
    go_up(level, element, n == 0 ? flags : NO_GLOBAL_SUM);
    if (level->leave)
      transfer_now(level->leave, (Cargo){element, level->z, NULL},
                   (Cargo){element, level->leaving_z, NULL});
  }
  profile->level = NO_LEVEL;
  profile->work.operator_applications += HALF_SWEEPS + 1; /* four sweeps and a residual */
}
