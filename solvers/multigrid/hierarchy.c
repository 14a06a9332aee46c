#include "solvers/multigrid/hierarchy.h"

#include "src/memory.h"

/* A narrower tile would be mostly halo, so it joins its neighbours. */
enum { LEAST_TILE_SIDE = 32 };

/* Where a level's faces add up to no more than its identity term, the sweeps alone solve it. */
static const double COARSEST_FACE_RATIO = 1;

/* A level of one cell corrects the mean, and magnifies r's rounding errors by the operator's
 * condition in doing so. Beyond this, they would swamp the answer. */
static const double MOST_CONDITION_FOR_ONE_CELL = 1e19;

typedef struct {
  Layout arrival, working;
  bool is_gathered;
  Triple merges;     /* so far */
  Triple shift;      /* to the next level */
  double face_ratio; /* at most this times c: a cell's faces over its identity term */
} Shape;

/* Takes over `arrival`. */
static Shape shape_of(const System *system, Layout arrival, Triple merges) {
  Shape shape = {.arrival = arrival,
                 .working = layout_gathered(system->context, &arrival, LEAST_TILE_SIDE),
                 .merges = merges};
  shape.is_gathered = !layout_equal(&shape.arrival, &shape.working);
  double weights[AXES] = {0}, strongest = 0;
  for (int axis = 0; axis < AXES; axis++) {
    if (layout_mesh(&arrival).hi[axis] > 1)
      weights[axis] = ldexp(system->a.weights.along[axis], -2 * merges.along[axis]);
    strongest = fmax(strongest, weights[axis]);
    shape.face_ratio += 4 * weights[axis];
  }
  /* A point smoother leaves the error smooth only along the strong directions. */
  for (int axis = 0; axis < AXES; axis++)
    shape.shift.along[axis] = weights[axis] > 0 && 2 * weights[axis] >= strongest;
  return shape;
}

static Shape finest_shape(const System *system) {
  const Triple none = {{0}};
  return shape_of(system, layout_coarsened(system->context, system->layout, none), none);
}

static void shape_destroy(Shape *shape) {
  layout_destroy(&shape->arrival);
  layout_destroy(&shape->working);
}

/* Replaces a shape by the next, or returns false if it is the coarsest. Until c is known, that is a
 * single cell. */
static bool coarsen(const System *system, Shape *shape) {
  const Operator *a = &system->a;
  if (box_cells(box_coarsened(layout_mesh(&shape->arrival), shape->shift)) == 1 &&
      operator_condition(a) > MOST_CONDITION_FOR_ONE_CELL)
    return false;
  if (shape->face_ratio == 0 ||
      (a->most_c > 0 && shape->face_ratio * a->most_c <= COARSEST_FACE_RATIO))
    return false;
  Triple merges = shape->merges;
  for (int axis = 0; axis < AXES; axis++)
    merges.along[axis] += shape->shift.along[axis];
  Shape next =
      shape_of(system, layout_coarsened(system->context, &shape->working, shape->shift), merges);
  shape_destroy(shape);
  *shape = next;
  return true;
}

static Grid grid_of(const System *system, const Layout *layout) {
  return grid_create(system->context, layout_mesh(layout),
                     layout_tile(layout, system->context->ranks.rank), system->a.axes, LEVEL_HALO);
}

double hierarchy_bytes(const System *system, Element element) {
  double bytes = 0;
  Shape shape = finest_shape(system);
  do {
    Grid arrival = grid_of(system, &shape.arrival), grid = grid_of(system, &shape.working);
    bytes +=
        5 * field_bytes(&grid, element) + 2 * shape.is_gathered * field_bytes(&arrival, element);
  } while (coarsen(system, &shape));
  shape_destroy(&shape);
  return bytes;
}

static Span span_after(int merges, int finest_cells, int cells) {
  return (Span){1 << merges, finest_cells - ((cells - 1) << merges), cells - 1};
}

static Level level_create(const System *system, const Shape *shape, Element element,
                          bool is_finest) {
  Level level = {.arrival = grid_of(system, &shape->arrival),
                 .grid = grid_of(system, &shape->working),
                 .coarse.shift = shape->shift};
  for (int axis = 0; axis < AXES; axis++)
    level.spans.along[axis] = span_after(shape->merges.along[axis], system->a.grid.mesh.hi[axis],
                                         level.grid.mesh.hi[axis]);
  Buffer *fields[] = {&level.kx, &level.ky, &level.rhs, &level.smoothed, &level.z};
  for (size_t n = 0; n < sizeof fields / sizeof *fields; n++)
    *fields[n] = field_create(&level.grid, element);

  const Layout *arrival = shape->is_gathered ? &shape->arrival : &shape->working;
  level.arriving_rhs = shape->is_gathered ? field_create(&level.arrival, element) : level.rhs;
  level.leaving_z = shape->is_gathered ? field_create(&level.arrival, element) : level.z;
  level.arrive = transfer_create(system->transport, arrival, &level.arrival, &shape->working,
                                 &level.grid, LEVEL_HALO);
  /* CG exchanges the finest z's halo itself. */
  if (shape->is_gathered || !is_finest)
    level.leave = transfer_create(system->transport, &shape->working, &level.grid, arrival,
                                  &level.arrival, is_finest ? 0 : HALF_SWEEPS);
  return level;
}

/* The faces arrive in the two fields that the cycle does not yet need. */
static void find_faces(const Operator *a, const Level *fine, const Level *level, Element element) {
  bool is_gathered = level->arriving_rhs != level->rhs;
  Cargo faces = {element, level->kx, level->ky};
  Cargo arriving = is_gathered ? (Cargo){element, level->arriving_rhs, level->leaving_z} : faces;
  Launch launch =
      fine ? LAUNCH(&fine->grid, TYPED_KERNEL(coarsen_faces, element), COARSEN_FACES_TAKES,
                    .kx = fine->kx, .ky = fine->ky, .coarse_kx = arriving.first,
                    .coarse_ky = arriving.second, .coarse = fine->coarse)
           : LAUNCH(&a->grid, a->kernels->finest_faces[element], FINEST_FACES_TAKES, OPERATOR_OF(a),
                    .kx = arriving.first, .ky = arriving.second);
  launch_over(a->grid.context, launch, level->arrival.tile);
  transfer_now(level->arrive, arriving, faces);
}

static void connect(Level *fine, const Level *coarse) {
  fine->coarse.frame = coarse->arrival.parameters.frame;
  fine->coarse.box = coarse->arrival.tile;
  fine->coarse_rhs = coarse->arriving_rhs;
  fine->coarse_z = coarse->leaving_z;
}

/* It restricts to no cells, and its correction is one row of zeros that stands for every row. */
static void end_with(Level *coarsest, Element element) {
  const Box extent = coarsest->grid.parameters.extent;
  Grid row = coarsest->grid;
  row.parameters.extent = rectangle(extent.lo[X], 0, extent.hi[X], 1);
  row.parameters.frame = (Frame){-(Index)extent.lo[X], 0, 0};
  coarsest->coarse = (Coarsening){.frame = row.parameters.frame};
  coarsest->coarse_rhs = coarsest->coarse_z = field_create(&row, element);
}

Hierarchy *hierarchy_create(const System *system, Element element) {
  Profile *profile = system->context->profile;
  Hierarchy *hierarchy = allocate(system->context, 1, sizeof *hierarchy);
  hierarchy->element = element;
  Shape shape = finest_shape(system);
  Level *fine = NULL;
  do {
    profile->level = hierarchy->level_count;
    Level *level = &hierarchy->levels[hierarchy->level_count++];
    *level = level_create(system, &shape, element, !fine);
    if (fine)
      connect(fine, level);
    find_faces(&system->a, fine, level, element);
    fine = level;
  } while (coarsen(system, &shape));
  end_with(fine, element);
  profile->level = NO_LEVEL;
  shape_destroy(&shape);
  return hierarchy;
}
