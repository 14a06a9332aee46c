#ifndef TEALEAF_SOLVERS_FUSED_MIXED_PRECISION_H
#define TEALEAF_SOLVERS_FUSED_MIXED_PRECISION_H

#include "solvers/fused/cg.h"

enum { MIXED_CG_DIRECTIONS = 3 };

/* CG around a V-cycle, which must have a scaled_r. This creates the directions' fields. */
Cg mixed_cg_create(System *system, Preconditioner cycle);

void mixed_cg_solve(Cg *cg, Solve *solve);

#endif
