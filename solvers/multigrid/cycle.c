#include "solvers/multigrid/cycle.h"

#include "solvers/multigrid/graph_cycle.h"

#define LEVEL_OF(level)                                                                            \
  .kx = (level)->faces[X], .ky = (level)->faces[Y], .kz = (level)->faces[Z],                       \
  .mass = (level)->mass, .rhs = (level)->rhs, .spans = (level)->spans, .unit = hierarchy->unit

/* Each half sweep is right on a box one cell smaller, and the last is right to `margin`. */
static void smooth(const Hierarchy *hierarchy, const Level *level, Buffer z, int first_colour,
                   int margin) {
  const Grid *grid = &level->grid;
  for (int n = 0; n < HALF_SWEEPS; n++) {
    bool is_from_zero = n == 0 && z == level->smoothed;
    KernelId kernel = hierarchy->system->a.kernels->smooth[is_from_zero][hierarchy->element];
    launch_over(grid->context,
                LAUNCH(grid, kernel, SMOOTH_TAKES, LEVEL_OF(level), .z = z,
                       .colour = (first_colour + n) & 1),
                grid_around(grid, margin + HALF_SWEEPS - 1 - n));
  }
}

static void go_down(const Hierarchy *hierarchy, const Level *level) {
  const OperatorKernels *kernels = hierarchy->system->a.kernels;
  const Grid *grid = &level->grid;
  const KernelId fused = kernels->cycle_down[hierarchy->element];
  if (device_has_tuned(grid->context, fused)) {
    launch_over(grid->context,
                LAUNCH(grid, fused, CYCLE_DOWN_TAKES, LEVEL_OF(level), .smoothed = level->smoothed,
                       .coarse_rhs = level->coarse_rhs, .coarse = level->coarse),
                grid_around(grid, level->smoothed_margin));
    return;
  }
  smooth(hierarchy, level, level->smoothed, RED, level->smoothed_margin);
  launch_over(grid->context,
              LAUNCH(grid, kernels->restriction[hierarchy->element], RESTRICT_TAKES,
                     LEVEL_OF(level), .z = level->smoothed, .coarse_rhs = level->coarse_rhs,
                     .coarse = level->coarse),
              level->coarse.box);
}

#define CORRECTION_OF(level)                                                                       \
  .smoothed = (level)->smoothed, .coarse_z = (level)->coarse_z, .z = (level)->z,                   \
  .coarse = (level)->coarse

static void go_up(const Hierarchy *hierarchy, const Level *level, int flags) {
  const OperatorKernels *kernels = hierarchy->system->a.kernels;
  const Element element = hierarchy->element;
  const Grid *grid = &level->grid;
  KernelId fused = (flags == NO_GLOBAL_SUM ? kernels->cycle_up : kernels->cycle_top)[element];
  if (device_has_tuned(grid->context, fused)) {
    Launch launch = LAUNCH(grid, fused, CYCLE_UP_TAKES, LEVEL_OF(level), CORRECTION_OF(level));
    launch.parameters.box = grid_around(grid, level->z_margin);
    launch_summed(grid->context, launch, flags);
    return;
  }
  launch_over(grid->context,
              LAUNCH(grid, TYPED_KERNEL(prolong, element), PROLONG_TAKES, CORRECTION_OF(level)),
              grid_around(grid, level->z_margin + HALF_SWEEPS));
  smooth(hierarchy, level, level->z, BLACK, level->z_margin);
  if (flags != NO_GLOBAL_SUM)
    launch_summed(grid->context,
                  LAUNCH(grid, kernels->cycle_sums[element], CYCLE_SUMS_TAKES, LEVEL_OF(level),
                         .z = level->z),
                  flags);
}

static void rewrap(const Level *level, Element element, Rewrapping how, Buffer to) {
  launch_over(level->grid.context,
              LAUNCH(&level->grid, TYPED_KERNEL(rewrap, element), REWRAP_TAKES, .from = level->z,
                     .to = to, .periods = how.periods),
              how.box);
}

static void sum_with_operator(const Hierarchy *hierarchy, int flags) {
  const Operator *a = &hierarchy->system->a;
  const Level *finest = hierarchy->levels;
  launch_overlapped(&a->grid, hierarchy->system->halo, (Cargo){hierarchy->element, finest->z, NULL},
                    1,
                    LAUNCH(&a->grid, a->kernels->finest_sums[hierarchy->element], FINEST_SUMS_TAKES,
                           OPERATOR_OF(a), .rhs = finest->rhs, .z = finest->z),
                    flags);
}

void cycle_apply(const Hierarchy *hierarchy, int flags) {
  const Grid *finest = &hierarchy->levels->grid;
  const bool has_phantom = box_cells(finest->mesh) > box_cells(hierarchy->system->a.grid.mesh);
  Profile *profile = finest->context->profile;
  Element element = hierarchy->element;
  for (int n = 0; n < hierarchy->level_count; n++) {
    const Level *level = &hierarchy->levels[n];
    profile->level = n;
    if (level->rhs_halo)
      transfer_now(level->rhs_halo, (Cargo){element, level->rhs, NULL});
    rewrap(level, element, level->arriving, level->rhs);
    go_down(hierarchy, level);
  }
  if (hierarchy->graphs)
    graph_cycle_apply(hierarchy);
  for (int n = hierarchy->level_count - 1; n >= 0; n--) {
    const Level *level = &hierarchy->levels[n];
    profile->level = n;
    go_up(hierarchy, level, n == 0 && !has_phantom ? flags : NO_GLOBAL_SUM);
    if (level->z_halo)
      transfer_now(level->z_halo, (Cargo){element, level->z, NULL});
    rewrap(level, element, level->leaving, level->smoothed);
  }
  if (has_phantom)
    sum_with_operator(hierarchy, flags);
  profile->level = NO_LEVEL;
  profile->work.operator_applications += HALF_SWEEPS + 1; /* four sweeps and a residual */
}
