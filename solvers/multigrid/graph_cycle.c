#include "solvers/multigrid/graph_cycle.h"

#include "solvers/multigrid/fused_cycle.h"
#include "src/base/regions.h"
#include "src/device/device_list.h"

/* Each level gets a few couplings wrong, and somewhere on a large mesh the errors of many levels
 * compound. Cycling several times on one level, as a W-cycle does, stops that. An odd number of
 * visits keeps the preconditioner positive definite. */
enum { VISITS = 3 };

static bool is_flat_and_shallow(const Hierarchy *hierarchy) {
  enum { FEW_LEVELS = 10 };
  return hierarchy->system->a.axes < AXES && hierarchy->graphs->count <= FEW_LEVELS;
}

/* The level that gets VISITS visits, or 0 for none. The extra launches pay only if the mesh is very
 * large, or if there are few levels below. */
static int repeated_level(const Hierarchy *hierarchy) {
  enum { LARGE = 5000, VERY_LARGE = 20000 };
  const int number = hierarchy->system->a.axes == AXES ? 3 : 4;
  const int least = is_flat_and_shallow(hierarchy) ? LARGE : VERY_LARGE;
  return hierarchy->graphs->of[number].bins >= least ? number : 0;
}

/* The smoothing steps before, and again after, the coarse correction. They are Jacobi's, which
 * needs no colouring. Level 1 is large, and gains little from more than one for each axis. A few
 * levels that are visited again need fewer in each visit. */
static JacobiSteps steps_on(const Hierarchy *hierarchy, int number) {
  const int repeated = repeated_level(hierarchy);
  const bool needs_fewer = repeated > 0 && number >= repeated && is_flat_and_shallow(hierarchy);
  JacobiSteps steps = {.count = number == 1   ? hierarchy->system->a.axes
                                : needs_fewer ? 3
                                              : MOST_JACOBI_STEPS};
  for (int n = 0; n < steps.count; n++)
    steps.of[n] = jacobi_step(n, steps.count);
  return steps;
}

/* A level's z, and how many rings of its halo are valid. Each step invalidates one. */
typedef struct {
  const Hierarchy *hierarchy;
  const GraphLevel *level;
  JacobiSteps steps;
  Buffer z, spare;
  int rings;
} Iterate;

static void require_rings(Iterate *iterate, int rings) {
  if (iterate->rings >= rings)
    return;
  transfer_now(iterate->level->halo, (FieldPair){iterate->hierarchy->element, iterate->z, NULL});
  iterate->rings = RINGS;
}

static void sweep_into_spare(const Iterate *iterate, int variant, float step, int rings) {
  const GraphLevel *level = iterate->level;
  const int nodes = level->nodes_within[rings];
  LAUNCH_ON_LIST(iterate->hierarchy->system->context, nodes, node_sweep,
                 variant | iterate->hierarchy->element, .rows = level->rows, .links = level->links,
                 .weights = level->weights, .mass = level->mass, .rhs = level->rhs, .z = iterate->z,
                 .result = iterate->spare, .step = step, .nodes = nodes);
}

static void smooth(Iterate *iterate, int first_step) {
  for (int n = first_step; n < iterate->steps.count; n++) {
    require_rings(iterate, 1);
    sweep_into_spare(iterate, 0, iterate->steps.of[n], --iterate->rings);
    Buffer smoothed = iterate->spare;
    iterate->spare = iterate->z;
    iterate->z = smoothed;
  }
}

/* The first step starts from z = 0, so the restriction takes it too. */
static void restrict_from(const Iterate *iterate, Buffer residual_above) {
  const GraphLevel *level = iterate->level;
  const Element element = iterate->hierarchy->element;
  const int nodes = level->nodes_within[0];
  LAUNCH_ON_LIST(iterate->hierarchy->system->context, nodes, node_restrict, element,
                 .member_rows = level->member_rows, .members = level->members,
                 .residual = residual_above, .diagonal = level->diagonal, .rhs = level->rhs,
                 .z = iterate->z, .step = iterate->steps.of[0], .nodes = nodes);
  transfer_now(level->arrival, (FieldPair){element, level->rhs, iterate->z});
}

/* Leaves the residual in `spare`. An aggregate's members may lie in the halo's first ring, so it is
 * needed there too. Only a level's first visit is given a residual from above. */
static void way_down(Iterate *iterate, Buffer residual_above) {
  if (residual_above)
    restrict_from(iterate, residual_above);
  smooth(iterate, residual_above != NULL);
  if (iterate->level->parents) {
    require_rings(iterate, 2);
    sweep_into_spare(iterate, RESIDUAL, 0, 1);
  }
}

static void way_up(Iterate *iterate, Buffer coarse_z) {
  const int nodes = iterate->level->nodes_within[RINGS];
  if (coarse_z)
    LAUNCH_ON_LIST(iterate->hierarchy->system->context, nodes, node_prolong,
                   iterate->hierarchy->element, .parents = iterate->level->parents,
                   .coarse_z = coarse_z, .z = iterate->z, .nodes = nodes);
  smooth(iterate, 0);
}

/* Cycles on level `number` and those below, and returns its z, which is valid on the whole halo. */
static Buffer solve_level(const Hierarchy *hierarchy, int number, Buffer residual_above) {
  const GraphLevel *level = &hierarchy->graphs->of[number];
  Context *context = hierarchy->system->context;
  Iterate iterate = {hierarchy,   level,       steps_on(hierarchy, number),
                     level->z[0], level->z[1], RINGS};
  REGION_BEGINS(context, INNER_REGION, "level %d", number);
  context->profile->level = number;
  for (int visit = 0; visit < (number == repeated_level(hierarchy) ? VISITS : 1); visit++) {
    Buffer given = visit == 0 ? residual_above : NULL;
    if (!fused_graph_down(hierarchy, level, iterate.steps, given))
      way_down(&iterate, given);
    Buffer coarse_z = level->parents ? solve_level(hierarchy, number + 1, iterate.spare) : NULL;
    if (!fused_graph_up(hierarchy, level, iterate.steps, coarse_z))
      way_up(&iterate, coarse_z);
  }
  require_rings(&iterate, RINGS);
  context->profile->level = number - 1;
  REGION_ENDS(context);
  return iterate.z;
}

void graph_cycle_apply(const Hierarchy *hierarchy) {
  const GraphLevel *cells = hierarchy->graphs->of;
  const Level *finest = hierarchy->levels;
  Buffer coarse_z = solve_level(hierarchy, 1, finest->coarse_rhs);
  launch_over(finest->grid.context,
              LAUNCH(&finest->grid, node_prolong, FROM_ZERO | hierarchy->element,
                     .parents = cells->parents, .coarse_z = coarse_z, .z = finest->coarse_z,
                     .nodes = cells->nodes_within[RINGS]),
              grid_around(&finest->grid, HALF_SWEEPS));
}
