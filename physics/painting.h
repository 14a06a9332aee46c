/* From a deck's states, or its medium, to fields on the device. */
#ifndef TEALEAF_PHYSICS_PAINTING_H
#define TEALEAF_PHYSICS_PAINTING_H

#include "physics/problem.h"
#include "src/device/grid.h"

/* Fields to paint, of which any may be NULL. A label is a state's place in the problem's list. */
typedef struct {
  double *density, *temperature, *labels;
} Paints;

/* The box has the user's axes. It is not collective. A medium has no labels. */
void paint_problem(const Problem *problem, const Grid *grid, Box box, Paints paints);

#endif
