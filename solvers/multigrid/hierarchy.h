/* Builds multigrid's levels from A. */
#ifndef TEALEAF_SOLVERS_MULTIGRID_HIERARCHY_H
#define TEALEAF_SOLVERS_MULTIGRID_HIERARCHY_H

#include "solvers/multigrid/levels.h"

/* The depth of halo that the system's grid needs, since the finest level shares its fields. */
int hierarchy_halo(const System *system);

/* The memory on this rank: an upper bound for blocks, and a lower bound for aggregates. */
double hierarchy_bytes(const System *system, Element element);

/* Collective. A's coefficients must be known. */
Hierarchy *hierarchy_create(const System *system, Element element);

/* Collective. Gives the levels A's new coefficients, and clears their vectors. Returns false if
 * they must be rebuilt: they are aggregates, or A now needs levels of other shapes. */
bool hierarchy_refresh(Hierarchy *hierarchy);

#endif
