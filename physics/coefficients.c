#include "physics/coefficients.h"

#include "solvers/system.h"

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

static void store_faces_along(const Operator *a, int axis, Box cells) {
  const Grid *grid = &a->grid;
  cells.hi[axis] -= 1;
  launch_over(grid->context,
              LAUNCH(grid, store_faces, 0, .c = a->c, .faces = a->faces[axis],
                     .stride = stride_along(grid->parameters.frame, axis),
                     .weight = a->weights.along[axis], .is_harmonic = a->has_harmonic_faces),
              cells);
}

/* Beyond `cells` the mass is 1, so that a kernel's margin never divides by 0. */
static void store_masses(const Operator *a, Box cells) {
  Grid part = a->grid;
  part.parameters.box = part.parameters.extent;
  field_rescale(&part, a->mass, 0, 1);
  part.parameters.box = cells;
  if (a->capacity)
    field_copy(&part, DOUBLES, a->mass, 1, a->capacity);
  else
    field_rescale(&part, a->mass, 0, 0);
  for (int side = 0; side < SIDES; side++)
    operator_add_leak(a, side, cells, 1, DOUBLES, a->mass);
}

static void store_all(const System *system) {
  const Operator *a = &system->a;
  const Box cells = grid_around(&a->grid, system->depth);
  for (int axis = 0; axis < AXES && axis < a->axes; axis++)
    store_faces_along(a, axis, cells);
  store_masses(a, cells);
}

static void derive_from_cells(System *system) {
  const Operator *a = &system->a;
  transfer_now(a->coefficient_halo, (FieldPair){DOUBLES, a->c, a->capacity});
  if (operator_is_stored(a)) {
    store_all(system);
    return;
  }
  for (int side = 0; side < SIDES && side < 2 * a->axes; side++)
    if (!a->grid.wraps.along[side / 2] && stride_along(a->grid.parameters.frame, side / 2) != 0)
      close_side(a, side, system->depth);
}

void coefficients_complete(System *system) {
  Operator *a = &system->a;
  a->coefficient_halo = halo_create(&a->grid, system->layout, system->depth, WITH_CORNERS);
  if (operator_is_stored(a)) {
    for (int axis = 0; axis < AXES && axis < a->axes; axis++)
      a->faces[axis] = field_create(&a->grid, DOUBLES);
    a->mass = field_create(&a->grid, DOUBLES);
  }
  derive_from_cells(system);
}

void coefficients_refresh(System *system) {
  system->spectrum = (Spectrum){0, 0};
  system_reset(system);
  derive_from_cells(system);
}
