/* In a steady state, a part of the body that no given temperature reaches settles at its mean,
 * weighted by capacity. A would be singular with it, so its cells are made inert. */
#ifndef TEALEAF_PHYSICS_MAROONED_H
#define TEALEAF_PHYSICS_MAROONED_H

#include "physics/conduction.h"

/* Collective. A must have been assembled, and if this returns true, must be again. It fails if heat
 * enters such a part. It spoils `previous` and the system's first work field. */
bool maroon_unreached_parts(Conduction *heat);

#endif
