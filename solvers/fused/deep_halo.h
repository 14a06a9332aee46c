/* Many Chebyshev steps for one exchange. A halo n cells deep serves n steps, each valid on a
 * smaller box than the last, and a tuned kernel takes several of them in one pass over memory. */
#ifndef TEALEAF_SOLVERS_FUSED_DEEP_HALO_H
#define TEALEAF_SOLVERS_FUSED_DEEP_HALO_H

#include "solvers/linear/polynomial.h"

typedef struct {
  Transfer *transfer;
  bool is_tuned;
  int steps_per_pass;
} DeepHalo;

/* Settles the settings' halo depth, and returns the cells of halo that it needs. */
int deep_halo_plan(System *system);

DeepHalo deep_halo_create(const System *system);

/* The same as so many calls of polynomial_step(). */
void deep_halo_steps(const DeepHalo *halo, Polynomial *polynomial, int steps, double *x);

#endif
