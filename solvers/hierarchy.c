#include "solvers/hierarchy.h"

#include "comms/world.h"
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
  int x_merges, y_merges; /* so far */
  int x_shift, y_shift;   /* to the next level */
  double face_ratio;      /* at most this times c: a cell's faces over its identity term */
} Shape;

/* Takes over `arrival`. */
static Shape shape_of(const System *system, Layout arrival, int x_merges, int y_merges) {
  Shape shape = {
      arrival, layout_gathered(&arrival, LEAST_TILE_SIDE), false, x_merges, y_merges, 0, 0, 0};
  shape.is_gathered = !layout_equal(&shape.arrival, &shape.working);
  Box mesh = layout_mesh(&arrival);
  double along_x = mesh.x1 > 1 ? ldexp(system->grid.parameters.kx, -2 * x_merges) : 0;
  double along_y = mesh.y1 > 1 ? ldexp(system->grid.parameters.ky, -2 * y_merges) : 0;
  /* A point smoother leaves the error smooth only along the strong direction. */
  shape.x_shift = along_x > 0 && 2 * along_x >= along_y;
  shape.y_shift = along_y > 0 && 2 * along_y >= along_x;
  shape.face_ratio = 4 * (along_x + along_y);
  return shape;
}

static Shape finest_shape(const System *system) {
  return shape_of(system, layout_coarsened(system->layout, 0, 0), 0, 0);
}

static void shape_destroy(Shape *shape) {
  layout_destroy(&shape->arrival);
  layout_destroy(&shape->working);
}

/* Replaces a shape by the next, or returns false if it is the coarsest. Until the system is
 * loaded, that is a single cell. */
static bool coarsen(const System *system, Shape *shape) {
  Box next_mesh = box_coarsened(layout_mesh(&shape->arrival), shape->x_shift, shape->y_shift);
  if (box_cells(next_mesh) == 1 && system_condition(system) > MOST_CONDITION_FOR_ONE_CELL)
    return false;
  if (shape->face_ratio == 0 ||
      (system->most_c > 0 && shape->face_ratio * system->most_c <= COARSEST_FACE_RATIO))
    return false;
  Shape next = shape_of(system, layout_coarsened(&shape->working, shape->x_shift, shape->y_shift),
                        shape->x_merges + shape->x_shift, shape->y_merges + shape->y_shift);
  shape_destroy(shape);
  *shape = next;
  return true;
}

static Grid grid_of(const Layout *layout) {
  return grid_create(layout_mesh(layout), layout_tile(layout, world_rank()), LEVEL_HALO);
}

double hierarchy_bytes(const System *system, Element element) {
  double bytes = 0;
  Shape shape = finest_shape(system);
  do {
    Grid arrival = grid_of(&shape.arrival), grid = grid_of(&shape.working);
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
  Level level = {.arrival = grid_of(&shape->arrival), .grid = grid_of(&shape->working)};
  Parameters *parameters = &level.grid.parameters;
  parameters->x_span = span_after(shape->x_merges, system->grid.mesh.x1, level.grid.mesh.x1);
  parameters->y_span = span_after(shape->y_merges, system->grid.mesh.y1, level.grid.mesh.y1);
  parameters->x_shift = shape->x_shift;
  parameters->y_shift = shape->y_shift;
  Buffer *fields[] = {&level.kx, &level.ky, &level.rhs, &level.smoothed, &level.z};
  for (size_t n = 0; n < sizeof fields / sizeof *fields; n++)
    *fields[n] = field_create(&level.grid, element);

  const Layout *arrival = shape->is_gathered ? &shape->arrival : &shape->working;
  level.arriving_rhs = shape->is_gathered ? field_create(&level.arrival, element) : level.rhs;
  level.leaving_z = shape->is_gathered ? field_create(&level.arrival, element) : level.z;
  level.arrive = transfer_create(arrival, &level.arrival, &shape->working, &level.grid, LEVEL_HALO);
  /* CG exchanges the finest z's halo itself. */
  if (shape->is_gathered || !is_finest)
    level.leave = transfer_create(&shape->working, &level.grid, arrival, &level.arrival,
                                  is_finest ? 0 : HALF_SWEEPS);
  return level;
}

/* The faces arrive in the two fields that the cycle does not yet need. */
static void find_faces(const System *system, const Level *fine, const Level *level,
                       Element element) {
  bool is_gathered = level->arriving_rhs != level->rhs;
  Cargo faces = {element, level->kx, level->ky};
  Cargo arriving = is_gathered ? (Cargo){element, level->arriving_rhs, level->leaving_z} : faces;
  Launch launch = fine ? LAUNCH_ON(&fine->grid, TYPED_KERNEL(coarsen_faces, element), fine->kx,
                                   fine->ky, arriving.first, arriving.second)
                       : LAUNCH_ON(&system->grid, TYPED_KERNEL(finest_faces, element), system->c,
                                   arriving.first, arriving.second);
  launch_over(launch, level->arrival.tile);
  transfer_now(level->arrive, arriving, faces);
}

static void connect(Level *fine, const Level *coarse) {
  fine->grid.parameters.coarse_frame = coarse->arrival.parameters.frame;
  fine->grid.parameters.coarse_box = coarse->arrival.tile;
  fine->coarse_rhs = coarse->arriving_rhs;
  fine->coarse_z = coarse->leaving_z;
}

/* It restricts to no cells, and its correction is one row of zeros that stands for every row. */
static void end_with(Level *coarsest, Element element) {
  Parameters *parameters = &coarsest->grid.parameters;
  Grid row = coarsest->grid;
  row.parameters.extent = (Box){parameters->extent.x0, 0, parameters->extent.x1, 1};
  row.parameters.frame = (Frame){-(Index)parameters->extent.x0, 0};
  parameters->coarse_frame = row.parameters.frame;
  parameters->x_shift = parameters->y_shift = 0;
  coarsest->coarse_rhs = coarsest->coarse_z = field_create(&row, element);
}

Hierarchy *hierarchy_create(const System *system, Element element) {
  Hierarchy *hierarchy = memory_on_host(1, sizeof *hierarchy);
  hierarchy->element = element;
  Shape shape = finest_shape(system);
  Level *fine = NULL;
  do {
    profile_set_level(hierarchy->level_count);
    Level *level = &hierarchy->levels[hierarchy->level_count++];
    *level = level_create(system, &shape, element, !fine);
    if (fine)
      connect(fine, level);
    find_faces(system, fine, level, element);
    fine = level;
  } while (coarsen(system, &shape));
  end_with(fine, element);
  profile_set_level(NO_LEVEL);
  shape_destroy(&shape);
  return hierarchy;
}
