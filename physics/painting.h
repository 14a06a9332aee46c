/* From a deck's states to the values in cells. */
#ifndef TEALEAF_PHYSICS_PAINTING_H
#define TEALEAF_PHYSICS_PAINTING_H

#include "physics/problem.h"

/* The smallest box that holds the cells which a state paints. It may be empty. */
Box state_cells(const Mesh *mesh, const State *state);

/* Paints the states, or makes the medium. `problem` must outlive the result. */
CellSource problem_cells(const Problem *problem);

#endif
