/* Which cells a deck's states cover, and what they give them. */
#ifndef TEALEAF_PHYSICS_BRUSHES_H
#define TEALEAF_PHYSICS_BRUSHES_H

#include "physics/problem.h"
#include "src/kernels/painting.h"

/* The smallest box that holds the cells which a state paints. It may be empty. */
Box state_cells(const Mesh *mesh, const State *state);

Canvas canvas_of(const Mesh *mesh);
Brush brush_of(const Mesh *mesh, const State *state);

#endif
