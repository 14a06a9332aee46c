/* Completes A from the conductivity and capacity on each tile. */
#ifndef TEALEAF_SOLVERS_COEFFICIENTS_H
#define TEALEAF_SOLVERS_COEFFICIENTS_H

#include "solvers/solve.h"

/* Collective. Fills their halos to `depth`, and then closes a plain operator's boundary, or makes a
 * stored one's faces and masses. */
void coefficients_complete(System *system, int depth, FaceMean mean);

#endif
