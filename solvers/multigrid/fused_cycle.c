#include "solvers/multigrid/fused_cycle.h"

#include "src/device/device_list.h"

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

static bool fits_in_one_launch(const Hierarchy *hierarchy, const GraphLevel *level) {
  const int nodes = level->nodes_within[0];
  return nodes == level->nodes_within[RINGS] && !transfer_has_messages(level->arrival) &&
         !transfer_has_messages(level->halo) &&
         device_holds_on_chip(hierarchy->system->context, KERNEL_node_sweeps, hierarchy->element,
                              rectangle(0, 0, nodes, 1));
}

#define LAUNCH_NODE_SWEEPS(hierarchy, level, ...)                                                  \
  LAUNCH_ON_LIST((hierarchy)->system->context, (level)->nodes_within[0], node_sweeps,              \
                 (hierarchy)->element, .rows = (level)->rows, .links = (level)->links,             \
                 .weights = (level)->weights, .mass = (level)->mass, .rhs = (level)->rhs,          \
                 .z = (level)->z[0], .nodes = (level)->nodes_within[0], __VA_ARGS__)

bool fused_graph_down(const Hierarchy *hierarchy, const GraphLevel *level, JacobiSteps steps,
                      Buffer residual_above) {
  if (!fits_in_one_launch(hierarchy, level))
    return false;
  LAUNCH_NODE_SWEEPS(hierarchy, level, .steps = steps, .member_rows = level->member_rows,
                     .members = residual_above ? level->members : NULL, .other = residual_above,
                     .residual = level->parents ? level->z[1] : NULL);
  return true;
}

bool fused_graph_up(const Hierarchy *hierarchy, const GraphLevel *level, JacobiSteps steps,
                    Buffer coarse_z) {
  if (!fits_in_one_launch(hierarchy, level))
    return false;
  LAUNCH_NODE_SWEEPS(hierarchy, level, .steps = steps, .parents = level->parents,
                     .other = coarse_z);
  return true;
}
