/* Builds the levels that follow the medium. src/kernels/aggregate.h and upscale.h have the method.
 */
#ifndef TEALEAF_SOLVERS_MULTIGRID_AGGREGATION_H
#define TEALEAF_SOLVERS_MULTIGRID_AGGREGATION_H

#include "solvers/multigrid/levels.h"

/* Collective. Gives a hierarchy of one level, with this layout, its graphs. */
void aggregation_build(Hierarchy *hierarchy, const Layout *layout);

#endif
