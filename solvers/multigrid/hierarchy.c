#include "solvers/multigrid/hierarchy.h"

#include "solvers/multigrid/aggregation.h"
#include "solvers/multigrid/coarsening.h"
#include "src/base/memory.h"

/* Floats for each cell while the first coarse level is built. Some media need more. */
enum { LEAST_FLOATS_FOR_AGGREGATES = 16 };

int hierarchy_halo(const System *system) {
  Shapes *shapes = shapes_plan(system, LEVELS_BLOCKS);
  const int depth = shape_halo(shapes->of);
  shapes_destroy(shapes);
  return depth;
}

static Grid grid_of(const System *system, const Shape *shape, bool is_finest) {
  const Layout *layout = &shape->working;
  /* An axis of one cell no longer wraps, but the level above still looks for its images. */
  Grid grid = grid_create(system->context, layout_mesh(layout), system->layout->wraps,
                          layout_tile(layout, system->context->ranks.rank), system->a.axes,
                          shape_halo(shape));
  grid.wraps = layout->wraps;
  if (is_finest) {
    grid.parameters = system->a.grid.parameters;
    grid.parameters.box = grid.tile;
  }
  return grid;
}

double hierarchy_bytes(const System *system, Element element) {
  double bytes = 0;
  Shapes *shapes = shapes_plan(system, system->settings.levels);
  for (int n = 0; n < shapes->count; n++) {
    const Grid grid = grid_of(system, &shapes->of[n], n == 0);
    bytes += (3 + system->a.axes + operator_is_stored(&system->a)) * field_bytes(&grid, element);
  }
  if (system->settings.levels == LEVELS_AGGREGATES)
    bytes += LEAST_FLOATS_FOR_AGGREGATES * field_bytes(&system->a.grid, FLOATS);
  shapes_destroy(shapes);
  return bytes;
}

/* A cell and its periodic images must have the same mass, so along an axis that wraps, the last
 * cell counts as full width. */
static Spans spans_of(const Shape *shape, Box finest) {
  Spans spans;
  for (int axis = 0; axis < AXES; axis++) {
    const int usual = 1 << shape->merges.along[axis], last = shape->given.hi[axis] - 1;
    const bool wraps = shape->working.wraps.along[axis];
    spans.along[axis] = (Span){usual, wraps ? usual : finest.hi[axis] - last * usual, last};
  }
  return spans;
}

/* The cells within `margin` of a tile, as the level above numbers them. */
static Box given_around(const Shape *shape, Box tile, Triple wraps, int margin) {
  return box_overlap(box_grown(box_overlap(tile, shape->given), margin),
                     box_with_images(shape->given, wraps));
}

static void plan_rewrapping(Level *level, const Shape *shape) {
  const Grid *grid = &level->grid;
  for (int axis = 0; axis < AXES; axis++) {
    const int given = shape->given.hi[axis];
    const bool is_padded = shape_is_padded(shape, axis);
    if (is_padded && !shape->exchanges_rhs) {
      level->arriving.box = grid_around(grid, shape->rhs_margin);
      level->arriving.periods.from.along[axis] = given;
      level->arriving.periods.to.along[axis] = given + 1;
    }
    if (is_padded || shape->given_wraps.along[axis] != grid->wraps.along[axis]) {
      level->leaving.box =
          box_overlap(given_around(shape, grid->tile, shape->given_wraps, shape->wanted_margin),
                      grid->parameters.extent);
      level->leaving.periods.from.along[axis] = is_padded ? given + 1 : 0;
      level->leaving.periods.to.along[axis] = given;
    }
  }
}

static Level level_create(const System *system, const Shape *shape, Element element,
                          bool is_finest) {
  Level level = {.grid = grid_of(system, shape, is_finest),
                 .smoothed_margin = shape->smoothed_margin,
                 .z_margin = shape->z_margin,
                 .spans = spans_of(shape, system->a.grid.mesh),
                 .coarse.shift = shape->shift};
  Buffer *fields[] = {&level.faces[X],
                      &level.faces[Y],
                      system->a.axes == AXES ? &level.faces[Z] : NULL,
                      system->a.mass ? &level.mass : NULL,
                      &level.rhs,
                      &level.smoothed,
                      &level.z};
  for (size_t n = 0; n < sizeof fields / sizeof *fields; n++)
    if (fields[n])
      *fields[n] = field_create(&level.grid, element);
  level.coefficient_halo = transfer_create(
      &level.grid, (Route){&shape->arrival, &shape->working, shape->rhs_margin, WITH_CORNERS});
  level.rhs_halo = shape->exchanges_rhs ? level.coefficient_halo : NULL;
  if (shape->z_margin < shape->wanted_margin)
    level.z_halo = halo_create(&level.grid, &shape->working, shape->wanted_margin, WITH_CORNERS);
  if (!is_finest)
    plan_rewrapping(&level, shape);
  return level;
}

static void connect(Level *fine, const Level *coarse, const Shape *shape) {
  const Box produced = layout_tile(&shape->arrival, fine->grid.context->ranks.rank);
  fine->coarse.frame = coarse->grid.parameters.frame;
  fine->coarse.box = given_around(shape, produced, coarse->grid.wraps,
                                  shape->exchanges_rhs ? 0 : shape->rhs_margin);
  fine->coarse_rhs = box_is_empty(coarse->arriving.box) ? coarse->rhs : coarse->z;
  fine->coarse_z = box_is_empty(coarse->leaving.box) ? coarse->z : coarse->smoothed;
}

/* The coarsest level runs the same kernels as the rest. It restricts to an empty box, and its
 * correction is one row of zeros, read for every row. */
static void connect_to_nothing(Level *coarsest, Element element) {
  const Box extent = coarsest->grid.parameters.extent;
  Grid row = coarsest->grid;
  row.parameters.extent = rectangle(extent.lo[X], 0, extent.hi[X], 1);
  row.parameters.frame = (Frame){-(Index)extent.lo[X], 0, 0};
  coarsest->coarse = (Coarsening){.frame = row.parameters.frame};
  coarsest->coarse_rhs = coarsest->coarse_z = field_create(&row, element);
}

/* Above aggregates, the finest level restricts without coarsening, and graph_cycle_apply() turns
 * that residual into the correction. */
static void connect_to_graphs(Level *finest, Element element) {
  finest->coarse = (Coarsening){.weight = 1,
                                .frame = finest->grid.parameters.frame,
                                .box = grid_around(&finest->grid, REACH)};
  finest->coarse_rhs = finest->coarse_z = field_create(&finest->grid, element);
}

/* Where there is capacity, a correction that is constant on each block falls short, so it is given
 * more weight. The levels' weights multiply, and these products took the fewest iterations. */
static float correction_weight(const Hierarchy *hierarchy) {
  const Operator *a = &hierarchy->system->a;
  if (a->least_capacity == 0 || hierarchy->level_count == 1)
    return 1;
  return (float)pow(a->axes == AXES ? 1.25 : 1.15, 1.0 / (hierarchy->level_count - 1));
}

/* Over-relaxation saves a twentieth of the iterations. But where the mass holds its own against the
 * faces, Gauss-Seidel is nearly exact as it is. */
static float relaxation_of(const Operator *a, const Shape *shape) {
  return shape->face_ratio * a->most_c > 2 * a->least_capacity ? 1.5F : 1;
}

static void fill_levels(Hierarchy *hierarchy, const Shapes *shapes) {
  const Operator *a = &hierarchy->system->a;
  Profile *profile = a->grid.context->profile;
  hierarchy->unit = a->mass ? ldexp(1, ilogb(operator_floor(a))) : 1;
  for (int n = 0; n < shapes->count; n++) {
    profile->level = n;
    coarsening_fill(hierarchy, n, &shapes->of[n]);
    hierarchy->levels[n].coarse.weight = correction_weight(hierarchy);
    hierarchy->levels[n].relaxation = relaxation_of(a, &shapes->of[n]);
  }
  coarsening_end(hierarchy);
}

Hierarchy *hierarchy_create(const System *system, Element element) {
  Profile *profile = system->context->profile;
  Hierarchy *hierarchy = allocate(system->context, 1, sizeof *hierarchy);
  Shapes *shapes = shapes_plan(system, system->settings.levels);
  hierarchy->system = system;
  hierarchy->element = element;
  hierarchy->level_count = shapes->count;
  for (int n = 0; n < shapes->count; n++) {
    Level *level = &hierarchy->levels[n];
    profile->level = n;
    *level = level_create(system, &shapes->of[n], element, n == 0);
    if (n > 0)
      connect(level - 1, level, &shapes->of[n]);
  }
  fill_levels(hierarchy, shapes);
  if (system->settings.levels == LEVELS_AGGREGATES) {
    aggregation_build(hierarchy, &shapes->of->working);
    connect_to_graphs(hierarchy->levels, element);
  } else {
    connect_to_nothing(&hierarchy->levels[shapes->count - 1], element);
  }
  profile->level = NO_LEVEL;
  shapes_destroy(shapes);
  return hierarchy;
}

static bool has_shapes(const Hierarchy *hierarchy, const Shapes *shapes) {
  bool are_same = shapes->count == hierarchy->level_count;
  for (int n = 0; are_same && n + 1 < shapes->count; n++)
    are_same = !memcmp(&shapes->of[n].shift, &hierarchy->levels[n].coarse.shift, sizeof(Triple));
  return are_same;
}

static void clear_level(const Level *level, Element element) {
  const Buffer fields[] = {level->faces[X], level->faces[Y], level->faces[Z], level->mass,
                           level->rhs,      level->smoothed, level->z};
  for (size_t n = 0; n < sizeof fields / sizeof *fields; n++)
    if (fields[n])
      field_clear(&level->grid, element, fields[n]);
}

bool hierarchy_refresh(Hierarchy *hierarchy) {
  if (hierarchy->graphs)
    return false;
  Shapes *shapes = shapes_plan(hierarchy->system, LEVELS_BLOCKS);
  const bool fits = has_shapes(hierarchy, shapes);
  if (fits) {
    for (int n = 0; n < hierarchy->level_count; n++)
      clear_level(&hierarchy->levels[n], hierarchy->element);
    fill_levels(hierarchy, shapes);
    hierarchy->system->context->profile->level = NO_LEVEL;
  }
  shapes_destroy(shapes);
  return fits;
}
