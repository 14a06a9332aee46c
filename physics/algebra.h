/* A, its solver and its preconditioner, for the caller's own vectors. Arrays hold the tile, in the
 * user's axes. Calls are collective, and leave the simulation as it was. */
#ifndef TEALEAF_PHYSICS_ALGEBRA_H
#define TEALEAF_PHYSICS_ALGEBRA_H

#include "physics/simulation.h"

/* A x = b: from x as it is if `is_guessed`, and otherwise from 0. */
void algebra_solve(Simulation *simulation, const double *b, double *x, bool is_guessed);

void algebra_apply(Simulation *simulation, const double *x, double *y);
void algebra_precondition(Simulation *simulation, const double *r, double *z);

#endif
