#include "solvers/multigrid/cycle.h"

#include "solvers/multigrid/graph_cycle.h"

#define LEVEL_OF(level)                                                                            \
  .kx = (level)->faces[X], .ky = (level)->faces[Y], .kz = (level)->faces[Z],                       \
  .mass = (level)->mass, .rhs = (level)->rhs, .spans = (level)->spans, .unit = hierarchy->unit

/* Each half sweep is right on a box one cell smaller, and the last is right to `margin`. */
static void smooth_level(const Hierarchy *hierarchy, const Level *level, Buffer z, int first_colour,
                         int margin) {
  const Grid *grid = &level->grid;
  for (int n = 0; n < HALF_SWEEPS; n++) {
    const int variant =
        hierarchy_variant(hierarchy) | (n == 0 && z == level->smoothed ? FROM_ZERO : 0);
    launch_over(
        grid->context,
        LAUNCH(grid, smooth, variant, LEVEL_OF(level), .z = z, .colour = (first_colour + n) & 1),
        grid_around(grid, margin + HALF_SWEEPS - 1 - n));
  }
}

static void go_down(const Hierarchy *hierarchy, const Level *level) {
  const int variant = hierarchy_variant(hierarchy);
  const Grid *grid = &level->grid;
  if (device_has_tuned(grid->context, KERNEL_cycle_down, variant)) {
    launch_over(grid->context,
                LAUNCH(grid, cycle_down, variant, LEVEL_OF(level), .smoothed = level->smoothed,
                       .coarse_rhs = level->coarse_rhs, .coarse = level->coarse),
                grid_around(grid, level->smoothed_margin));
    return;
  }
  smooth_level(hierarchy, level, level->smoothed, RED, level->smoothed_margin);
  launch_over(grid->context,
              LAUNCH(grid, restrict_residual, variant, LEVEL_OF(level), .z = level->smoothed,
                     .coarse_rhs = level->coarse_rhs, .coarse = level->coarse),
              level->coarse.box);
}

#define CORRECTION_OF(level)                                                                       \
  .smoothed = (level)->smoothed, .coarse_z = (level)->coarse_z, .z = (level)->z,                   \
  .coarse = (level)->coarse

static void go_up(const Hierarchy *hierarchy, const Level *level, int flags) {
  const int variant = hierarchy_variant(hierarchy);
  const Element element = hierarchy->element;
  const Grid *grid = &level->grid;
  if (device_has_tuned(grid->context, KERNEL_cycle_up, variant)) {
    Launch launch = flags == NO_GLOBAL_SUM
                        ? LAUNCH(grid, cycle_up, variant, LEVEL_OF(level), CORRECTION_OF(level))
                        : LAUNCH(grid, cycle_top, variant, LEVEL_OF(level), CORRECTION_OF(level));
    launch.parameters.box = grid_around(grid, level->z_margin);
    launch_summed(grid->context, launch, flags);
    return;
  }
  launch_over(grid->context, LAUNCH(grid, prolong, element, CORRECTION_OF(level)),
              grid_around(grid, level->z_margin + HALF_SWEEPS));
  smooth_level(hierarchy, level, level->z, BLACK, level->z_margin);
  if (flags != NO_GLOBAL_SUM)
    launch_summed(grid->context, LAUNCH(grid, cycle_sums, variant, LEVEL_OF(level), .z = level->z),
                  flags);
}

static void rewrap(const Level *level, Element element, Rewrapping how, Buffer to) {
  launch_over(
      level->grid.context,
      LAUNCH(&level->grid, rewrap, element, .from = level->z, .to = to, .periods = how.periods),
      how.box);
}

static void sum_with_operator(const Hierarchy *hierarchy, int flags) {
  const Operator *a = &hierarchy->system->a;
  const Level *finest = hierarchy->levels;
  launch_overlapped(&a->grid, hierarchy->system->halo, (Cargo){hierarchy->element, finest->z, NULL},
                    1,
                    LAUNCH(&a->grid, finest_sums, hierarchy_variant(hierarchy), OPERATOR_OF(a),
                           .rhs = finest->rhs, .z = finest->z),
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
