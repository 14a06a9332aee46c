/* The symmetric, positive definite matrix A that the solvers see: a diagonal of masses plus a
 * weighted graph Laplacian on a grid. They hand its coefficients to its kernels, and never look at
 * them. */
#ifndef TEALEAF_SOLVERS_LINEAR_OPERATOR_H
#define TEALEAF_SOLVERS_LINEAR_OPERATOR_H

#include "comms/transfer.h"
#include "solvers/linear/settings.h"

/* A stored operator's mass has parts that multigrid must coarsen apart. */
typedef enum {
  PART_LEAK_X, /* through faces across x; and then y and z */
  PART_CAPACITY = PART_LEAK_X + AXES,
  PART_IDLE_MASS,   /* in place of the capacity, in a cell that conducts nothing */
  PART_CONDUCTIVITY /* no mass: the plain operator's c, from which the levels are chosen */
} OperatorPart;

typedef struct {
  int variant; /* of the kernels that apply it: THREE_D and STORED */
  int axes;
  Grid grid;
  Transfer *halo;             /* one cell deep, which is what A needs of a vector */
  Transfer *coefficient_halo; /* as deep as any kernel reads A */
  double *c;                  /* if it is plain */
  double *faces[AXES], *mass; /* if it is stored */

  /* Over the whole mesh; 0 until they are known. A face that is not 0 lies between 2 weight least_c
   * and 2 weight most_c. A mass is a capacity, which is 0 in a steady state, and leaks. */
  Weights weights;
  double least_c, most_c;
  double least_capacity, most_capacity;

  /* The rest is for a stored operator. */
  bool leaks_along[AXES];
  double drain;        /* what the leaks add to the lowest eigenvalue, at least if it has no gaps */
  bool has_gaps;       /* some faces within the mesh are 0 */
  bool is_anisotropic; /* in some cells, and far beyond what the weights say */

  /* Its maker adds `factor` times a part to the tile of a field on `grid`. */
  void (*add_part)(const void *maker, OperatorPart part, double factor, const Grid *grid,
                   Element element, Buffer field);
  const void *maker;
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

/* Collective. Makes c, or the faces and masses, on A's grid. Beyond the mesh the mass is 1, so that
 * a kernel's margin never divides by 0. */
void operator_create_fields(Operator *a, const Layout *layout, int depth);

/* Collective. Once they are filled on the tiles, this fills them to that depth around each. */
void operator_complete(const Operator *a, int depth);

/* No eigenvalue lies below this, unless gaps make heat wind its way to the leaks. */
static inline double operator_floor(const Operator *a) { return a->least_capacity + a->drain; }

/* At least the ratio of A's extreme eigenvalues. */
double operator_condition(const Operator *a);

/* No eigenvalue of the preconditioned operator lies outside these. */
Spectrum operator_spectrum(const Operator *a, PreconditionerKind preconditioner);

#endif
