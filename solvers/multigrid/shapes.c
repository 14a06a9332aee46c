#include "solvers/multigrid/shapes.h"

#include "src/base/memory.h"

/* Where a level's faces add up to no more than its mass, the sweeps alone solve it. */
static const double COARSEST_FACE_RATIO = 1;

/* A level of one cell corrects the mean, and magnifies r's rounding errors by the operator's
 * condition in doing so. Beyond this, they would swamp the answer. */
static const double MOST_CONDITION_FOR_ONE_CELL = 1e19;

/* z's margin stays within the first limit, unless an axis goes uncoarsened for several levels. */
enum { MOST_Z_MARGIN = 8, MOST_RHS_MARGIN = 160 };

int least_tile_side(const System *system) {
  const int side = system->context->transport->is_gpu ? 128 : 32;
  return system->a.axes == AXES ? side / 4 : side;
}

static double weight_along(const Operator *a, Box mesh, Triple merges, int axis) {
  return mesh.hi[axis] > 1 ? ldexp(a->weights.along[axis], -2 * merges.along[axis]) : 0;
}

/* A point smoother leaves the error smooth only along the strong directions. */
Triple merging_axes(const Operator *a, Box mesh, Triple merges) {
  Triple shift;
  double strongest = 0;
  for (int axis = 0; axis < AXES; axis++)
    strongest = fmax(strongest, weight_along(a, mesh, merges, axis));
  for (int axis = 0; axis < AXES; axis++)
    shift.along[axis] = strongest > 0 && 2 * weight_along(a, mesh, merges, axis) >= strongest;
  return shift;
}

static Shape shape_below(const System *system, const Layout *above, Triple shift, Triple merges,
                         int least_side) {
  Context *context = system->context;
  Shape shape = {.given_wraps = above->wraps,
                 .arrival = layout_coarsened(context, above, shift),
                 .merges = merges};
  shape.given = layout_mesh(&shape.arrival);
  layout_make_even(&shape.arrival);
  shape.working = layout_gathered(context, &shape.arrival, least_side);
  shape.is_gathered = layout_was_gathered(context, &shape.arrival, &shape.working);
  shape.shift = merging_axes(&system->a, shape.given, merges);
  for (int axis = 0; axis < AXES; axis++)
    shape.face_ratio += 4 * weight_along(&system->a, shape.given, merges, axis);
  return shape;
}

static bool is_coarsest(const Operator *a, const Shape *shape) {
  if (box_cells(box_coarsened(layout_mesh(&shape->working), shape->shift)) == 1 &&
      operator_condition(a) > MOST_CONDITION_FOR_ONE_CELL)
    return true;
  return shape->face_ratio == 0 || (a->most_c > 0 && shape->face_ratio * a->most_c <=
                                                         COARSEST_FACE_RATIO * a->least_capacity);
}

bool shape_is_padded(const Shape *shape, int axis) {
  return layout_mesh(&shape->working).hi[axis] > shape->given.hi[axis];
}

static bool has_any_padding(const Shape *shape) {
  return box_cells(layout_mesh(&shape->working)) > box_cells(shape->given);
}

/* Plans z's margin. Each half sweep uses up a cell of it, so prolongation must cover a larger
 * box. */
static void plan_way_up(const Shape *above, Shape *shape) {
  const int prolonged = above->z_margin + HALF_SWEEPS;
  for (int axis = 0; axis < AXES; axis++)
    if (above->working.split.along[axis] > 1 || above->working.wraps.along[axis])
      shape->wanted_margin =
          max_int(shape->wanted_margin, above->shift.along[axis] ? prolonged / 2 + 1 : prolonged);
  if (has_any_padding(shape)) /* the shortest period is three cells and their padding cell */
    shape->wanted_margin += divide_up(shape->wanted_margin, 3);
  shape->z_margin = shape->wanted_margin <= MOST_Z_MARGIN ? shape->wanted_margin : 0;
}

/* Plans the margins of the levels that one exchange of rhs serves. Returns its depth. */
static int plan_way_down(Shape *first, Shape *last) {
  for (Shape *shape = last;; shape--) {
    const int restricted = shape < last ? 2 * shape[1].rhs_margin + 2 : 0;
    shape->smoothed_margin = max_int(shape->z_margin + HALF_SWEEPS, restricted);
    shape->rhs_margin = shape->smoothed_margin + HALF_SWEEPS + has_any_padding(shape);
    shape->exchanges_rhs = shape == first;
    if (shape == first)
      return shape->rhs_margin;
  }
}

/* An exchange serves one more level as long as the deeper halo costs less than another would. */
static Shape *plan_one_exchange(const System *system, Shape *first, const Shape *end) {
  const Layout *layout = &first->working;
  Shape *last = first;
  for (; last + 1 < end && !last[1].is_gathered && layout_halo_cells(layout, 1) > 0; last++) {
    const int depth = plan_way_down(first, last), deeper = plan_way_down(first, last + 1);
    /* The finest level has A's grid, which was made before the coefficients could change the
     * shapes. */
    const bool shares_grid =
        system->depth > 0 && !memcmp(&first->merges, &(Triple){{0}}, sizeof(Triple));
    if (deeper > min_int(layout_least_side(layout), MOST_RHS_MARGIN) ||
        (shares_grid && deeper + has_any_padding(first) > system->depth) ||
        layout_halo_cells(layout, deeper) - layout_halo_cells(layout, depth) >
            transport_cells_per_exchange(system->context->transport))
      break;
  }
  plan_way_down(first, last);
  return last + 1;
}

Shapes *shapes_plan(const System *system, Levels levels) {
  Shapes *shapes = allocate(system->context, 1, sizeof *shapes);
  const Triple none = {{0}};
  Shape *shape = shapes->of;
  /* The finest level shares its fields with CG, and so its tiles. */
  for (*shape = shape_below(system, system->layout, none, none, 0);
       levels != LEVELS_AGGREGATES && !is_coarsest(&system->a, shape); shape++) {
    Triple merges = shape->merges;
    for (int axis = 0; axis < AXES; axis++)
      merges.along[axis] += shape->shift.along[axis];
    shape[1] = shape_below(system, &shape->working, shape->shift, merges, least_tile_side(system));
    plan_way_up(shape, shape + 1);
  }
  shapes->count = (int)(shape + 1 - shapes->of);
  for (Shape *first = shapes->of; first <= shape;)
    first = plan_one_exchange(system, first, shape + 1);
  return shapes;
}

void shapes_destroy(Shapes *shapes) {
  for (int n = 0; n < shapes->count; n++) {
    layout_destroy(&shapes->of[n].arrival);
    layout_destroy(&shapes->of[n].working);
  }
  release(shapes);
}

/* A tuned prolongation reads whole patches, and a padding cell lengthens the tile. */
int shape_halo(const Shape *shape) {
  return max_int(shape->rhs_margin, shape->wanted_margin + HALF_SWEEPS) + has_any_padding(shape);
}
