/* Multigrid's choice of levels and of precision, from A's coefficients. */
#ifndef TEALEAF_SOLVERS_MULTIGRID_CHOICE_H
#define TEALEAF_SOLVERS_MULTIGRID_CHOICE_H

#include "solvers/linear/solve.h"

/* Collective. Chooses the kind of levels and the precision, where the settings say `auto`. */
void choose_cycle(System *system);

#endif
