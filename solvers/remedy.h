/* The warning that an answer may be wrong, with settings under which it would be right. */
#ifndef TEALEAF_SOLVERS_REMEDY_H
#define TEALEAF_SOLVERS_REMEDY_H

#include "solvers/solve.h"

/* As a share of the largest value. */
#define MOST_ERROR 1e-5

/* `step` is 0 for a solve of the caller's own. `safe_eps` would keep the residual harmless. */
void warn_of_error(const Solve *solve, int step, const Mesh *mesh, double safe_eps);

void warn_of_imbalance(const Solve *solve, const Mesh *mesh, double imbalance);

void warn_of_inherited_error(Context *context, double error_bound);

#endif
