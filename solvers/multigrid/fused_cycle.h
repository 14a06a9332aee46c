/* A level's work on the V-cycle's way down, or up, in one pass of a tuned kernel. Each returns
 * false, and does nothing, if the model has no such kernel. */
#ifndef TEALEAF_SOLVERS_MULTIGRID_FUSED_CYCLE_H
#define TEALEAF_SOLVERS_MULTIGRID_FUSED_CYCLE_H

#include "solvers/multigrid/levels.h"

/* Smooths from zero, and restricts the residual. */
bool fused_way_down(const Hierarchy *hierarchy, const Level *level);

/* Prolongs the correction, smooths, and unless `flags` is NO_GLOBAL_SUM sums rhs.z and z.Az. */
bool fused_way_up(const Hierarchy *hierarchy, const Level *level, int flags);

#endif
