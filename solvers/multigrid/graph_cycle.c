#include "solvers/multigrid/graph_cycle.h"

#include "src/device/device_list.h"

/* Each level gets a few couplings wrong, and somewhere on a large mesh the errors of many levels
 * compound. Cycling several times on one level, as a W-cycle does, stops that. An odd number of
 * visits keeps the preconditioner positive definite. */
enum { VISITS = 3 };

/* The level that gets VISITS visits, or 0 for none. The extra launches pay only if the mesh is very
 * large, or if there are few levels below. */
static int repeated_level(const Hierarchy *hierarchy) {
  enum { LARGE = 5000, VERY_LARGE = 20000, FEW_LEVELS = 10 };
  const GraphLevels *graphs = hierarchy->graphs;
  const bool is_3d = hierarchy->system->a.axes == AXES;
  const int number = is_3d ? 3 : 4;
  const int least = !is_3d && graphs->count <= FEW_LEVELS ? LARGE : VERY_LARGE;
  return graphs->of[number].bins >= least ? number : 0;
}

/* The smoothing steps before, and again after, the coarse correction. They are Jacobi's, which
 * needs no colouring. Level 1 is large, and gains little from more than one for each axis. */
static int steps_on(const Hierarchy *hierarchy, int number) {
  return number == 1 ? hierarchy->system->a.axes : 5;
}

/* A level's z, and how many rings of its halo are valid. Each step invalidates one. */
typedef struct {
  const Hierarchy *hierarchy;
  const GraphLevel *level;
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

static void smooth(Iterate *iterate, int first_step, int number) {
  const int steps = steps_on(iterate->hierarchy, number);
  for (int n = first_step; n < steps; n++) {
    require_rings(iterate, 1);
    sweep_into_spare(iterate, 0, jacobi_step(n, steps), iterate->rings - 1);
    *iterate = (Iterate){iterate->hierarchy, iterate->level, iterate->spare, iterate->z,
                         iterate->rings - 1};
  }
}

static Iterate solve_level(const Hierarchy *hierarchy, int number, Buffer residual_above);

/* The coarse-grid correction. An aggregate's members may lie in the halo's first ring, so the
 * residual is needed there too. */
static void correct(Iterate *iterate, int number) {
  const Hierarchy *hierarchy = iterate->hierarchy;
  Context *context = hierarchy->system->context;
  const int nodes = iterate->level->nodes_within[RINGS];
  require_rings(iterate, 2);
  sweep_into_spare(iterate, RESIDUAL, 0, 1);
  Buffer coarse_z = solve_level(hierarchy, number + 1, iterate->spare).z;
  LAUNCH_ON_LIST(context, nodes, node_prolong, hierarchy->element,
                 .parents = iterate->level->parents, .coarse_z = coarse_z, .z = iterate->z,
                 .nodes = nodes);
}

/* Cycles on level `number` and those below. The result is valid on the whole halo. */
static Iterate solve_level(const Hierarchy *hierarchy, int number, Buffer residual_above) {
  const GraphLevel *level = &hierarchy->graphs->of[number];
  Context *context = hierarchy->system->context;
  const Element element = hierarchy->element;
  const int nodes = level->nodes_within[0];
  Iterate iterate = {hierarchy, level, level->z[0], level->z[1], RINGS};
  context->profile->level = number;
  LAUNCH_ON_LIST(context, nodes, node_restrict, element, .member_rows = level->member_rows,
                 .members = level->members, .residual = residual_above, .diagonal = level->diagonal,
                 .rhs = level->rhs, .z = iterate.z,
                 .step = jacobi_step(0, steps_on(hierarchy, number)), .nodes = nodes);
  transfer_now(level->arrival, (FieldPair){element, level->rhs, iterate.z});
  for (int visit = 0; visit < (number == repeated_level(hierarchy) ? VISITS : 1); visit++) {
    smooth(&iterate, visit == 0, number);
    if (level->parents)
      correct(&iterate, number);
    smooth(&iterate, 0, number);
  }
  require_rings(&iterate, RINGS);
  context->profile->level = number - 1;
  return iterate;
}

void graph_cycle_apply(const Hierarchy *hierarchy) {
  const GraphLevel *cells = hierarchy->graphs->of;
  const Level *finest = hierarchy->levels;
  Buffer coarse_z = solve_level(hierarchy, 1, finest->coarse_rhs).z;
  launch_over(finest->grid.context,
              LAUNCH(&finest->grid, node_prolong, FROM_ZERO | hierarchy->element,
                     .parents = cells->parents, .coarse_z = coarse_z, .z = finest->coarse_z,
                     .nodes = cells->nodes_within[RINGS]),
              grid_around(&finest->grid, HALF_SWEEPS));
}
