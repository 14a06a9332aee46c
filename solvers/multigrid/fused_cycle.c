#include "solvers/multigrid/fused_cycle.h"

bool fused_way_down(const Hierarchy *hierarchy, const Level *level) {
  const Grid *grid = &level->grid;
  const int variant = hierarchy_variant(hierarchy);
  if (!device_has_tuned(grid->context, KERNEL_cycle_down, variant))
    return false;
  launch_over(grid->context,
              LAUNCH(grid, cycle_down, variant, LEVEL_OF(hierarchy, level),
                     .smoothed = level->smoothed, .coarse_rhs = level->coarse_rhs,
                     .coarse = level->coarse),
              grid_around(grid, level->smoothed_margin));
  return true;
}

bool fused_way_up(const Hierarchy *hierarchy, const Level *level, int flags) {
  const Grid *grid = &level->grid;
  const int variant = hierarchy_variant(hierarchy);
  if (!device_has_tuned(grid->context, KERNEL_cycle_up, variant))
    return false;
  Launch launch =
      flags == NO_GLOBAL_SUM
          ? LAUNCH(grid, cycle_up, variant, LEVEL_OF(hierarchy, level), CORRECTION_OF(level))
          : LAUNCH(grid, cycle_top, variant, LEVEL_OF(hierarchy, level), CORRECTION_OF(level));
  launch.parameters.box = grid_around(grid, level->z_margin);
  launch_summed(grid->context, launch, flags);
  return true;
}
