/* Changes a simulation's cells, sides or time step between steps. Calls are collective. */
#ifndef TEALEAF_PHYSICS_UPDATE_H
#define TEALEAF_PHYSICS_UPDATE_H

#include "physics/simulation.h"

/* Loads and checks the fields that are `given`, and changes nothing yet. `all` says where each
 * field has come from, those included. */
void update_load(Simulation *simulation, const Origins *given, const Origins *all);

/* The simulation's problem has changed from one with the mesh `before`. If this fails, the
 * simulation is spoilt until a later update succeeds. */
void update_apply(Simulation *simulation, const Mesh *before, const Origins *given,
                  const Origins *all);

#endif
