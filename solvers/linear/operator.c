#include "solvers/linear/operator.h"

void operator_create_fields(Operator *a, const Layout *layout, int depth) {
  const Grid *grid = &a->grid;
  a->coefficient_halo = halo_create(grid, layout, depth, WITH_CORNERS);
  if (!operator_is_stored(a)) {
    a->c = field_create(grid, DOUBLES);
    return;
  }
  for (int axis = 0; axis < AXES && axis < a->axes; axis++)
    a->faces[axis] = field_create(grid, DOUBLES);
  a->mass = field_create(grid, DOUBLES);
  launch_over(grid->context, LAUNCH(grid, clear, DOUBLES, .v = a->mass, .value = 1),
              grid->parameters.extent);
}

/* Just outside the mesh, c is minus that of the cell inside. */
static void close_side(const Operator *a, int side, int depth) {
  const Grid *grid = &a->grid;
  const int axis = side / 2, inwards = side % 2 ? -1 : 1;
  Box outside = box_with_images(grid->mesh, grid->wraps);
  outside.lo[axis] = inwards > 0 ? -1 : grid->mesh.hi[axis];
  outside.hi[axis] = outside.lo[axis] + 1;
  launch_over(grid->context,
              LAUNCH(grid, close_boundary, 0, .c = a->c,
                     .inwards = inwards * stride_along(grid->parameters.frame, axis)),
              box_overlap(outside, box_grown(grid->tile, depth)));
}

void operator_complete(const Operator *a, int depth) {
  if (operator_is_stored(a)) {
    transfer_now(a->coefficient_halo, (FieldPair){DOUBLES, a->faces[X], a->faces[Y]});
    transfer_now(a->coefficient_halo, (FieldPair){DOUBLES, a->mass, a->faces[Z]});
    return;
  }
  transfer_now(a->coefficient_halo, (FieldPair){DOUBLES, a->c, NULL});
  for (int side = 0; side < SIDES && side < 2 * a->axes; side++)
    if (!a->grid.wraps.along[side / 2] && stride_along(a->grid.parameters.frame, side / 2) != 0)
      close_side(a, side, depth);
}

/* At least the sum of any cell's faces. A leak counts as half a face of twice the strength. */
static double most_faces(const Operator *a) {
  double weights = 0;
  for (int axis = 0; axis < AXES; axis++)
    if (a->grid.mesh.hi[axis] > 1 || a->leaks_along[axis])
      weights += a->weights.along[axis];
  return 4 * a->most_c * weights;
}

/* By Gershgorin's theorem. */
static double ceiling_of(const Operator *a) { return a->most_capacity + 2 * most_faces(a); }

double operator_condition(const Operator *a) { return ceiling_of(a) / operator_floor(a); }

/* Both preconditioners keep A's diagonal and some of its faces. */
Spectrum operator_spectrum(const Operator *a, PreconditionerKind preconditioner) {
  if (preconditioner == PRECONDITIONER_NONE)
    return (Spectrum){operator_floor(a), ceiling_of(a)};
  const double most_diagonal = operator_is_stored(a) ? ceiling_of(a) : 1 + most_faces(a);
  return (Spectrum){operator_floor(a) / most_diagonal, 2};
}
