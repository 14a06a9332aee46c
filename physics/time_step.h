/* A step in time, or to the steady state: its length, what it may get wrong, and its accounts.
 * Calls are collective. */
#ifndef TEALEAF_PHYSICS_TIME_STEP_H
#define TEALEAF_PHYSICS_TIME_STEP_H

#include "physics/simulation.h"

/* Makes A and b ready for the next step's first stage. The other two end with this. */
void time_step_prepare(Simulation *simulation);

void time_step_resume(Simulation *simulation, TealeafState state);

/* If it does not converge, it fails, and leaves the simulation as it was. */
void time_step_take(Simulation *simulation);

#endif
