/* Holds Chebyshev's residual against what the bounds on the spectrum promise. Those are estimates,
 * and the residual shows when one is wrong. */
#ifndef TEALEAF_SOLVERS_BOUNDS_CHECK_H
#define TEALEAF_SOLVERS_BOUNDS_CHECK_H

#include "solvers/linear/polynomial.h"

/* How one recurrence has gone. Its norm is sqrt(r.z), which the polynomial is sure to reduce. */
typedef struct {
  int steps;
  double first_norm, least_norm;
} History;

static inline History history_from(double norm) { return (History){0, norm, norm}; }

/* What the bounds foretell. */
double steps_to_converge(const Polynomial *polynomial, Scalars scalars);

/* Then the upper bound is too low. */
bool has_grown(const Polynomial *polynomial, History history, double norm);

/* After Hageman and Young: the eigenvalue that would explain a slow fall is the new lower bound.
 * Returns whether the bound moved. */
bool lower_bound_if_slow(const Polynomial *polynomial, History history, double norm);

#endif
