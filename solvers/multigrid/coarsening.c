#include "solvers/multigrid/coarsening.h"

/* Leaks coarsen differently along each axis, so they are kept apart from the masses until
 * coarsening_end(). They borrow the level's vectors, which are not yet in use. */
static Buffer leaks_along(const Level *level, int axis) {
  return axis == X ? level->rhs : axis == Y ? level->smoothed : level->z;
}

static void add_part(const Hierarchy *hierarchy, OperatorPart part, Buffer field) {
  const Operator *a = &hierarchy->system->a;
  a->add_part(a->maker, part, 1 / hierarchy->unit, &a->grid, hierarchy->element, field);
}

static void fill_finest(const Hierarchy *hierarchy, Box cells) {
  const Operator *a = &hierarchy->system->a;
  const Level *level = hierarchy->levels;
  const Element element = hierarchy->element;
  const double factor = 1 / hierarchy->unit;
  launch_over(a->grid.context,
              LAUNCH(&a->grid, copy_faces, a->variant | element, OPERATOR_OF(a),
                     .to_kx = level->faces[X], .to_ky = level->faces[Y], .to_kz = level->faces[Z],
                     .factor = factor),
              cells);
  if (level->mass && a->least_capacity > 0)
    add_part(hierarchy, PART_CAPACITY, level->mass);
  for (int axis = 0; axis < AXES; axis++)
    if (a->leaks_along[axis])
      add_part(hierarchy, PART_LEAK_X + axis, leaks_along(level, axis));
}

/* The stride from a coarse cell's first fine cell to its second, or 0 if `axis` is not
 * coarsened. */
static Index second_part(const Level *fine, int axis) {
  return fine->coarse.shift.along[axis] ? stride_along(fine->grid.parameters.frame, axis) : 0;
}

static void fill_coarse(const Hierarchy *hierarchy, const Level *level, Box cells) {
  const Level *fine = level - 1;
  const Grid *grid = &fine->grid;
  if (level->mass)
    launch_over(grid->context,
                LAUNCH(grid, coarsen_faces, hierarchy->element, .fine = fine->mass,
                       .merged = level->mass, .coarse = fine->coarse, .axis = AXES),
                cells);
  for (int axis = 0; axis < AXES; axis++) {
    if (level->faces[axis])
      launch_over(grid->context,
                  LAUNCH(grid, coarsen_faces, hierarchy->element, .fine = fine->faces[axis],
                         .merged = level->faces[axis], .coarse = fine->coarse, .axis = axis,
                         .stride = second_part(fine, axis)),
                  cells);
    if (hierarchy->system->a.leaks_along[axis])
      launch_over(grid->context,
                  LAUNCH(grid, coarsen_leaks, hierarchy->element, .fine = leaks_along(fine, axis),
                         .faces = fine->faces[axis], .merged = leaks_along(level, axis),
                         .coarse = fine->coarse, .axis = axis, .stride = second_part(fine, axis)),
                  cells);
  }
}

static void exchange_coefficients(const Hierarchy *hierarchy, const Level *level) {
  Buffer fields[2 * AXES + 2] = {level->mass};
  int count = level->mass != NULL;
  for (int axis = 0; axis < AXES; axis++) {
    if (level->faces[axis])
      fields[count++] = level->faces[axis];
    if (hierarchy->system->a.leaks_along[axis])
      fields[count++] = leaks_along(level, axis);
  }
  for (int n = 0; n < count; n += 2)
    transfer_now(level->coefficient_halo,
                 (FieldPair){hierarchy->element, fields[n], fields[n + 1]});
}

/* From the centre of the last cell, which may be thin, to its neighbours'. */
static double gap_across_period(int finest_cells, int merges) {
  const int usual = 1 << merges;
  return (usual + (finest_cells - 1) % usual + 1) / 2.0;
}

/* Coarsening assumes that the distance between centres doubles, which is false beside a thin last
 * cell. Uncorrected at a periodic side, the error grows with each level and doubles the
 * iterations. */
static PeriodicFaces periodic_faces_of(const Grid *grid, const Shape *shape, int axis,
                                       int finest_cells) {
  const int merges = shape->merges.along[axis];
  PeriodicFaces scaling = {stride_along(grid->parameters.frame, axis),
                           1,
                           1,
                           axis,
                           grid->mesh.hi[axis],
                           shape_is_padded(shape, axis)};
  if (merges == 0)
    return scaling;
  const double gap = gap_across_period(finest_cells, merges),
               above = gap_across_period(finest_cells, merges - 1);
  const bool merged_padding = divide_up(finest_cells, 1 << (merges - 1)) % 2;
  scaling.before = (merged_padding ? 2 * above : 1 << merges) / gap;
  scaling.after = (merged_padding ? above : 2 * above) / gap;
  return scaling;
}

void coarsening_fill(const Hierarchy *hierarchy, int number, const Shape *shape) {
  const Level *level = &hierarchy->levels[number];
  const Grid *grid = &level->grid;
  const Box cells =
      box_overlap(layout_tile(&shape->arrival, grid->context->ranks.rank), shape->given);
  if (number == 0)
    fill_finest(hierarchy, cells);
  else
    fill_coarse(hierarchy, level, cells);
  exchange_coefficients(hierarchy, level);

  for (int axis = 0; axis < AXES; axis++)
    if (shape->given_wraps.along[axis] != grid->wraps.along[axis])
      field_clear(grid, hierarchy->element, level->faces[axis]); /* they join a cell to itself */
    else if (grid->wraps.along[axis] && (number == 0 || level[-1].coarse.shift.along[axis]))
      launch_over(
          grid->context,
          LAUNCH(grid, scale_periodic_faces, hierarchy->element, .faces = level->faces[axis],
                 .scaling =
                     periodic_faces_of(grid, shape, axis, hierarchy->system->a.grid.mesh.hi[axis])),
          grid_around(grid, shape->rhs_margin));
}

/* The sweeps on the finest level solve an idle cell, so its mass must not weigh on the others. */
void coarsening_end(const Hierarchy *hierarchy) {
  const Level *finest = hierarchy->levels;
  if (hierarchy->system->a.has_gaps) {
    add_part(hierarchy, PART_IDLE_MASS, finest->mass);
    transfer_now(finest->coefficient_halo, (FieldPair){hierarchy->element, finest->mass, NULL});
  }
  for (const Level *level = hierarchy->levels;
       level < hierarchy->levels + hierarchy->level_count && level->mass; level++)
    launch_over(level->grid.context,
                LAUNCH(&level->grid, gather_mass, hierarchy->element, .mass = level->mass,
                       .x_leak = leaks_along(level, X), .y_leak = leaks_along(level, Y),
                       .z_leak = leaks_along(level, Z)),
                level->grid.parameters.extent);
}
