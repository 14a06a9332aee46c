/* Makes A from the body and its surfaces. Calls are collective. */
#ifndef TEALEAF_PHYSICS_COEFFICIENTS_H
#define TEALEAF_PHYSICS_COEFFICIENTS_H

#include "physics/heat.h"

/* Not collective. Those of equal cells. */
Weights coefficients_weights(const Mesh *mesh, double span);

/* Finds the extremes of a stored operator's conductivities and capacities, at any temperature. It
 * spoils `previous` and the system's first work field. */
void coefficients_survey(Conduction *heat);

/* Fills A for the body's span, time and anchor. The solver must then be reset. */
void coefficients_assemble(Conduction *heat);

#endif
