/* The part of the V-cycle that runs on the levels of aggregates. */
#ifndef TEALEAF_SOLVERS_MULTIGRID_GRAPH_CYCLE_H
#define TEALEAF_SOLVERS_MULTIGRID_GRAPH_CYCLE_H

#include "solvers/multigrid/levels.h"

/* Replaces the finest level's residual, in its coarse_rhs, by the coarse-grid correction. */
void graph_cycle_apply(const Hierarchy *hierarchy);

#endif
