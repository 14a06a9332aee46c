/* The coefficients of multigrid's levels: faces, masses, and what leaks through open sides. */
#ifndef TEALEAF_SOLVERS_MULTIGRID_COARSENING_H
#define TEALEAF_SOLVERS_MULTIGRID_COARSENING_H

#include "solvers/multigrid/levels.h"
#include "solvers/multigrid/shapes.h"

/* Collective. Fills level `number` from the one above, or from A. */
void coarsening_fill(const Hierarchy *hierarchy, int number, const Shape *shape);

/* Adds the leaks to the masses. Call it once every level has been filled. */
void coarsening_end(const Hierarchy *hierarchy);

#endif
