/* The symmetric, positive definite matrix A that the solvers see: a diagonal of masses plus a
 * weighted graph Laplacian on a grid. They hand its coefficients to its kernels, and never look at
 * them. */
#ifndef TEALEAF_SOLVERS_LINEAR_OPERATOR_H
#define TEALEAF_SOLVERS_LINEAR_OPERATOR_H

#include "comms/transfer.h"
#include "solvers/linear/settings.h"

typedef struct {
  int variant; /* of the kernels that apply it: THREE_D and STORED */
  int axes;
  Grid grid;
  Transfer *halo;             /* one cell deep, which is what A needs of a vector */
  Transfer *coefficient_halo; /* as deep as any kernel reads A */
  double *c;
  Weights weights;
  double least_c, most_c; /* over the whole mesh; 0 until they are known */

  /* If it is stored, a cell's mass is its capacity and its leaks through open sides. */
  double *faces[AXES], *mass;
  bool has_harmonic_faces;
  double *capacity; /* NULL if that term is left out, and in a plain operator, where it is 1 */
  double least_capacity, most_capacity;
  bool leaks[SIDES];
  double films[SIDES];
} Operator;

/* A cell that is its own neighbour has no face with itself. */
static inline Weights operator_face_weights(const Operator *a) {
  Weights weights = a->weights;
  for (int axis = 0; axis < AXES; axis++)
    weights.along[axis] = a->grid.mesh.hi[axis] > 1 ? weights.along[axis] : 0;
  return weights;
}

/* For the OPERATOR_TAKES in a kernel's arguments. */
#define OPERATOR_OF(a)                                                                             \
  .c = (a)->c, .kx = (a)->faces[X], .ky = (a)->faces[Y], .kz = (a)->faces[Z], .mass = (a)->mass,   \
  .weights = operator_face_weights(a)

static inline bool operator_is_stored(const Operator *a) { return a->variant & STORED; }

/* For a kernel that applies jac_diag itself, if that is the preconditioner. */
static inline int scaled_variant(const Operator *a, PreconditionerKind preconditioner) {
  return a->variant | (preconditioner == PRECONDITIONER_DIAGONAL ? SCALED : 0);
}

static inline Leak operator_leak(const Operator *a, int side) {
  return (Leak){a->weights.along[side / 2], a->films[side]};
}

/* The cells of `box` that lie along a side of the mesh. */
Box operator_side(const Operator *a, int side, Box box);

/* Adds `factor` times the leak through a side to those cells of a field. */
void operator_add_leak(const Operator *a, int side, Box box, double factor, Element element,
                       Buffer field);

/* No eigenvalue lies below this. */
double operator_floor(const Operator *a);

/* At least the ratio of A's extreme eigenvalues. */
double operator_condition(const Operator *a);

/* No eigenvalue of the preconditioned operator lies outside these. */
Spectrum operator_spectrum(const Operator *a, PreconditionerKind preconditioner);

#endif
