/* Chooses the form of fused CG for the settings' own preconditioner. Calls are collective. */
#ifndef TEALEAF_SOLVERS_FUSED_CHOICE_H
#define TEALEAF_SOLVERS_FUSED_CHOICE_H

#include "solvers/fused/cg.h"

/* Chooses the form, sets how many work fields it needs, and returns the depth of halo. */
int cg_plan(System *system);

Cg *cg_create(System *system);

extern const Method FUSED_CG;

#endif
