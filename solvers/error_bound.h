/* How wrong a solve can be. A is the identity plus a weighted graph Laplacian, so no cell's error
 * exceeds the largest entry of the true residual. */
#ifndef TEALEAF_SOLVERS_ERROR_BOUND_H
#define TEALEAF_SOLVERS_ERROR_BOUND_H

#include "solvers/solve.h"

typedef struct {
  System *system;
  Box columns;
  double *maxima, *maxima_on_host; /* one for each of `columns` */
  double *correction;              /* NULL until it is needed */
} Examiner;

/* In the solve's unit. */
typedef struct {
  double residual_norm;
  double largest_x, largest_residual;
  double in_doubt; /* the same as the last, or a smaller bound if that is mostly rounding */
} Examination;

Examiner examiner_create(System *system);

/* Collective. The largest magnitude in a field. */
double examiner_largest(const Examiner *examiner, const double *field);

/* Collective, after a solve. It may overwrite b. Rounding in A x is looked into only if it exceeds
 * `harmless_share` of the largest x. */
Examination examine(Examiner *examiner, const Solve *solve, double harmless_share);

#endif
