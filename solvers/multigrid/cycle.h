/* The V-cycle: a symmetric, positive definite approximation to the inverse of A. */
#ifndef TEALEAF_SOLVERS_MULTIGRID_CYCLE_H
#define TEALEAF_SOLVERS_MULTIGRID_CYCLE_H

#include "solvers/multigrid/levels.h"

/* From the finest level's rhs to its z. Passes `flags` to launch_summed() with
 * rhs.z and z.Az as the sums. */
void cycle_apply(const Hierarchy *hierarchy, int flags);

#endif
