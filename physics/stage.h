/* Solves one stage of a step. Where A or b depends on the temperature, that takes several linear
 * solves: Newton's method for radiation and capacity, and Picard's for conductivity. */
#ifndef TEALEAF_PHYSICS_STAGE_H
#define TEALEAF_PHYSICS_STAGE_H

#include "physics/simulation.h"

/* Collective. The simulation must have been set to the stage. Its solves are added to `step`, whose
 * result starts as zeros. Returns false if they do not converge; `found` then has the last change
 * as its error. */
bool stage_solve(Simulation *simulation, Demand demand, Solve *step, Accuracy *found);

#endif
