/* Completes A from the conductivity and capacity on each tile. Calls are collective. */
#ifndef TEALEAF_PHYSICS_COEFFICIENTS_H
#define TEALEAF_PHYSICS_COEFFICIENTS_H

#include "solvers/linear/solve.h"

/* Fills their halos, and then closes a plain operator's boundary, or makes a stored one's faces and
 * masses. */
void coefficients_complete(System *system);

/* After a change in A's weights or films, or in its c or capacity and their extremes. The solver
 * keeps its memory, and brings what it has made from A up to date in its next solve. */
void coefficients_refresh(System *system);

#endif
