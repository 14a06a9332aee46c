/* The linear algebra in which a solver is written. A vector is a field of doubles on A's grid, such
 * as a system's work field, and each rank holds its tile of it. All ranks make each call together.
 */
#ifndef TEALEAF_SOLVERS_LINEAR_VECTORS_H
#define TEALEAF_SOLVERS_LINEAR_VECTORS_H

#include "solvers/linear/operator.h"

/* x.y, over all ranks */
double vector_dot(const Operator *a, const double *x, const double *y);

/* y += alpha x */
void vector_axpy(const Operator *a, double alpha, const double *x, double *y);

/* y = x + beta y */
void vector_xpay(const Operator *a, const double *x, double beta, double *y);

/* y = x */
void vector_copy(const Operator *a, const double *x, double *y);

/* y = A x. It exchanges x's halo. */
void operator_apply(const Operator *a, double *x, double *y);

/* z = M^-1 r, for jac_diag or jac_block. Returns r.z. */
double operator_precondition(const Operator *a, PreconditionerKind kind, const double *r,
                             double *z);

/* Its launch alone. With jac_diag, z must already hold r. */
Launch precondition_launch(const Operator *a, PreconditionerKind kind, const double *r, double *z);

/* The mean error in x as a solution of A x = b, weighted by the masses. The faces cancel in the sum
 * of b - A x, so it holds however ill-conditioned A is. */
double mean_error(const Operator *a, const double *x, const double *b);

/* The mean of x, weighted likewise. */
double weighted_mean(const Operator *a, const double *x);

/* For a solver's alpha and beta. After convergence, a run of fixed iterations has only 0 / 0 left,
 * or the noise of underflow, and must go on harmlessly. */
static inline double ratio(double numerator, double denominator) {
  return above_noise(denominator) == 0 ? 0 : numerator / denominator;
}

#endif
