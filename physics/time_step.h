/* A step in time, or to the steady state: its length, what it may get wrong, and its accounts.
 * Calls are collective. */
#ifndef TEALEAF_PHYSICS_TIME_STEP_H
#define TEALEAF_PHYSICS_TIME_STEP_H

#include "physics/simulation.h"

/* Makes A that of the next step, which may be a short last one. The other two end with this. */
void time_step_prepare(Simulation *simulation);

void time_step_resume(Simulation *simulation, TealeafState state);

void time_step_take(Simulation *simulation);

#endif
