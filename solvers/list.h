/* The solvers, by name. */
#ifndef TEALEAF_SOLVERS_LIST_H
#define TEALEAF_SOLVERS_LIST_H

#include "solvers/linear/settings.h"

/* It ends with a NULL name. */
extern const Solver SOLVERS[];

/* By name or alias, in any letter case. NULL if there is none. */
const Solver *solver_named(const char *name);

#endif
