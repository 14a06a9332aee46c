/* Builds multigrid's levels from A. */
#ifndef TEALEAF_SOLVERS_MULTIGRID_HIERARCHY_H
#define TEALEAF_SOLVERS_MULTIGRID_HIERARCHY_H

#include "solvers/multigrid/levels.h"

/* What the system's grid needs, for the finest level to share it. */
int hierarchy_halo(const System *system);

/* What its fields will take on this rank: at most for blocks, and at least for aggregates. */
double hierarchy_bytes(const System *system, Element element);

/* Collective. A's coefficients must be known. */
Hierarchy *hierarchy_create(const System *system, Element element);

/* Collective. Gives the levels A's new coefficients, and clears their vectors. Returns false if
 * that will not do: they are aggregates, which follow the coefficients, or A now needs other
 * levels. */
bool hierarchy_refresh(Hierarchy *hierarchy);

#endif
