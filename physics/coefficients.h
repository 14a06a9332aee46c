/* Completes A from the conductivity and capacity on each tile. Calls are collective. */
#ifndef TEALEAF_PHYSICS_COEFFICIENTS_H
#define TEALEAF_PHYSICS_COEFFICIENTS_H

#include "solvers/solve.h"

/* Fills their halos, and then closes a plain operator's boundary, or makes a stored one's faces and
 * masses. */
void coefficients_complete(System *system);

/* After a change in A's weights and films. */
void coefficients_refresh(System *system);

#endif
