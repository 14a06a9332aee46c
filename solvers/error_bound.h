/* How wrong a step can be. A is the identity plus a weighted graph Laplacian, so no cell's error
 * exceeds the largest entry of the true residual. */
#ifndef TEALEAF_SOLVERS_ERROR_BOUND_H
#define TEALEAF_SOLVERS_ERROR_BOUND_H

#include "solvers/system.h"

typedef struct {
  System *system;
  Box columns;
  Buffer maxima; /* one for each of `columns` */
  double *maxima_on_host;
} Examiner;

/* In the system's unit. */
typedef struct {
  double residual_norm;
  double largest_u, largest_residual;
  double in_doubt; /* as much of the largest residual as is not shown to be mere rounding */
} Examination;

Examiner examiner_create(System *system);

/* Collective, after a step. It overwrites u0. Rounding in A u is looked into only while it exceeds
 * `harmless_share` of the largest temperature. */
Examination examine_step(const Examiner *examiner, double harmless_share);

#endif
