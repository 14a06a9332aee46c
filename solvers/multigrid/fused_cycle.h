/* A level's work on the V-cycle's way down, or up, in one pass of a tuned kernel. Each returns
 * false, and does nothing, if the model has no such kernel. */
#ifndef TEALEAF_SOLVERS_MULTIGRID_FUSED_CYCLE_H
#define TEALEAF_SOLVERS_MULTIGRID_FUSED_CYCLE_H

#include "solvers/multigrid/levels.h"

/* Smooths from zero, and restricts the residual. */
bool fused_way_down(const Hierarchy *hierarchy, const Level *level);

/* Prolongs the correction, smooths, and unless `flags` is NO_GLOBAL_SUM sums rhs.z and z.Az. */
bool fused_way_up(const Hierarchy *hierarchy, const Level *level, int flags);

/* The same for graph_cycle.c, on a level that is small and lies wholly on this rank. z stays in the
 * level's z[0], and the residual goes to its z[1]. */
bool fused_graph_down(const Hierarchy *hierarchy, const GraphLevel *level, JacobiSteps steps,
                      Buffer residual_above);
bool fused_graph_up(const Hierarchy *hierarchy, const GraphLevel *level, JacobiSteps steps,
                    Buffer coarse_z);

#endif
