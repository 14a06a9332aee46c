/* The symmetric, positive definite matrix A that the solvers see: the identity plus a weighted
 * graph Laplacian on a grid. They hand its coefficients to its kernels, and never look at them. */
#ifndef TEALEAF_SRC_OPERATOR_H
#define TEALEAF_SRC_OPERATOR_H

#include "src/grid.h"
#include "src/settings.h"

/* Every kernel that applies A. Indices are named beside each table. */
typedef struct {
  KernelId residual, residual_of_b, jacobi, curvature, largest_residual;
  KernelId precondition[PRECONDITIONER_COUNT];
  KernelId cg_update[2][2], cg_pass[2][2], cg_lean[2][2];    /* [is diagonal][updates x] */
  KernelId pcg_advance[2], mg_advance[2][ELEMENT_COUNT];     /* [updates x] */
  KernelId cheby_step[PRECONDITIONER_COUNT], cheby_steps[2]; /* fused: [is diagonal] */
  KernelId residual_norms[PRECONDITIONER_COUNT];
  KernelId finest_faces[ELEMENT_COUNT], finest_sums[ELEMENT_COUNT];
} OperatorKernels;

/* Five points, with faces made from the cells' c and a weight for each axis. */
extern const OperatorKernels FIVE_POINTS;
enum { FIVE_POINTS_AXES = 2 };

typedef struct {
  const OperatorKernels *kernels;
  int axes;
  Grid grid;
  double *c;
  Weights weights;
  double least_c, most_c; /* over the whole mesh; 0 until they are known */
} Operator;

/* For the OPERATOR_TAKES in a kernel's arguments. */
#define OPERATOR_OF(a) .c = (a)->c, .weights = (a)->weights

/* A's eigenvalues lie between 1 and this. */
double operator_condition(const Operator *a);

/* No eigenvalue of the preconditioned operator lies outside these. */
Spectrum operator_spectrum(const Operator *a, PreconditionerKind preconditioner);

/* As tealeaf_matrix() describes them. */
int operator_row_length(int axes);
void operator_rows(const Operator *a, Box box, int64_t *columns, double *values);

#endif
