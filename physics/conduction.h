/* Turns a problem and its cells into the operator, the temperature and each stage's right-hand
 * side. Calls are collective unless they say not. */
#ifndef TEALEAF_PHYSICS_CONDUCTION_H
#define TEALEAF_PHYSICS_CONDUCTION_H

#include "physics/heat.h"

/* Not collective. A, but for its grid and its coefficients. `mesh` is the problem's, in the grid's
 * axes. */
Operator conduction_operator(const Problem *problem, const Mesh *mesh, const Origins *origins);

/* Not collective. How many fields conduction_load() makes, at most. */
int conduction_fields(const Problem *problem, const Operator *a, const Origins *origins);

/* Makes and fills u, and A for a first stage. Returns the size of the temperatures that the cells,
 * surfaces and sources lead one to expect. */
double conduction_load(Conduction *heat, const Problem *problem, const Mesh *mesh, System *system,
                       const Origins *origins, Stage stage);

/* Parts of loading, which an update repeats. The first, which is not collective, makes the fields
 * that cells from such origins need and do not yet have. The second takes in their values and the
 * surfaces, and if those change A, makes it. The third gives an order of magnitude, for
 * temperatures in that range. */
void conduction_equip(Conduction *heat, const Origins *origins);
void conduction_take_in(Conduction *heat, Stage stage, bool changes_a);
double conduction_expected_temperature(const Conduction *heat, TealeafRange first);

/* After u has been divided by it. */
void conduction_set_unit(Conduction *heat, double unit);

/* Goes on to a stage, and linearises at the present u. Returns whether A has changed. */
bool conduction_set_stage(Conduction *heat, Stage stage);

#endif
