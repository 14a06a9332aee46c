/* Random media that are hard for solvers. A cell depends only on the seed and on its place, so any
 * rank can make any part of one. docs/media.md describes each. */
#ifndef TEALEAF_PHYSICS_MEDIA_H
#define TEALEAF_PHYSICS_MEDIA_H

#include "physics/problem.h"
#include "src/device/grid.h"

/* Makes the problem's medium on the grid's box. Either field may be NULL. */
void medium_make(const Problem *problem, const Grid *grid, double *density, double *temperature);

#endif
