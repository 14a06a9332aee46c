#include "solvers/linear/operator.h"

Box operator_side(const Operator *a, int side, Box box) {
  const int axis = side / 2;
  Box layer = box;
  layer.lo[axis] = side % 2 ? a->grid.mesh.hi[axis] - 1 : 0;
  layer.hi[axis] = layer.lo[axis] + 1;
  return box_overlap(layer, box);
}

void operator_add_leak(const Operator *a, int side, Box box, double factor, Element element,
                       Buffer field) {
  if (a->leaks[side])
    launch_over(a->grid.context,
                LAUNCH(&a->grid, add_leak, element, .c = a->c, .v = field,
                       .leak = operator_leak(a, side), .factor = factor),
                operator_side(a, side, box));
}

/* With all faces and leaks at their weakest, each line of cells drains through the side alone. */
double operator_floor(const Operator *a) {
  double drained = 0;
  for (int side = 0; side < SIDES; side++) {
    const int axis = side / 2;
    const double cells = a->grid.mesh.hi[axis],
                 weakest_face = 2 * a->weights.along[axis] * a->least_c;
    if (a->leaks[side])
      drained = fmax(drained, 1 / (cells * a->films[side] + cells * cells / (2 * weakest_face)));
  }
  return a->least_capacity + drained;
}

/* At least the sum of any cell's faces. A leak counts as half a face of twice the strength. */
static double most_faces(const Operator *a) {
  double weights = 0;
  for (int side = 0; side < SIDES; side += 2)
    if (a->grid.mesh.hi[side / 2] > 1 || a->leaks[side] || a->leaks[side + 1])
      weights += a->weights.along[side / 2];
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
