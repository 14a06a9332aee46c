/* How wrong a solve can be. A is a diagonal plus a weighted graph Laplacian, so no cell's error
 * exceeds the largest entry of the true residual over its cell's capacity. A steady A has no
 * capacity, and its error is estimated by solving for it. */
#ifndef TEALEAF_SOLVERS_ERROR_BOUND_H
#define TEALEAF_SOLVERS_ERROR_BOUND_H

#include "solvers/solve.h"

/* After thousands of updates, x is good to this share of its largest value, at worst. */
#define ROUNDING_OF_X 1e-12

typedef struct {
  System *system;
  Box columns;
  double *maxima, *maxima_on_host; /* one for each of `columns` */
  double *correction;              /* NULL until it is needed */
} Examiner;

/* In the solve's unit. */
typedef struct {
  double residual_norm;
  double largest_x, bound;
  double in_doubt; /* the same as the last, or a smaller bound if that is mostly rounding, or the
                      sides hold x */
} Examination;

Examiner examiner_create(System *system);

/* Collective. The largest magnitude in a field. */
double examiner_largest(const Examiner *examiner, const double *field);

/* Collective, after a solve. It may overwrite b. Rounding in A x is looked into only if it exceeds
 * `harmless_share` of the largest x. */
Examination examine(Examiner *examiner, const Solve *solve, double harmless_share);

#endif
