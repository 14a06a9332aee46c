/* From a deck's states, or its medium, to fields on the device. */
#ifndef TEALEAF_PHYSICS_PAINTING_H
#define TEALEAF_PHYSICS_PAINTING_H

#include "physics/problem.h"
#include "src/device/grid.h"

/* Paints a box of each of the CELL_FIELDS fields that is not NULL. The energy must be NULL, and so
 * must a medium's materials. The box has the user's axes. It is not collective. */
void paint_problem(const Problem *problem, const Grid *grid, Box box, double *const *fields);

#endif
