/* Builds the levels of aggregates. src/kernels/aggregate.h and upscale.h have the method. */
#ifndef TEALEAF_SOLVERS_MULTIGRID_AGGREGATION_H
#define TEALEAF_SOLVERS_MULTIGRID_AGGREGATION_H

#include "solvers/multigrid/levels.h"

/* Collective. Adds them below a hierarchy that has only its finest level, which has this layout. */
void aggregation_build(Hierarchy *hierarchy, const Layout *layout);

#endif
