/* The parts of a body, which no face joins to one another. */
#ifndef TEALEAF_PHYSICS_PARTS_H
#define TEALEAF_PHYSICS_PARTS_H

#include "physics/heat.h"

/* Collective. Gives each cell its part's name, as src/kernels/parts.h describes, with the halo
 * filled. Returns whether any part leaks to two surfaces. It spoils `scratch`. */
bool name_parts(const Conduction *heat, double *names, double *scratch);

#endif
