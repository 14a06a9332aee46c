/* Which cells a deck's states cover, and what they give them. */
#ifndef TEALEAF_PHYSICS_BRUSHES_H
#define TEALEAF_PHYSICS_BRUSHES_H

#include "physics/problem.h"
#include "src/kernels/painting.h"

/* The smallest box that holds the cells which a state paints. It may be empty. */
Box state_cells(const Mesh *mesh, const State *state);

Canvas canvas_of(const Mesh *mesh);
Brush brush_of(const Mesh *mesh, const State *state);

/* Fills an array for the box: with `mark` for each cell that is outside the body, and otherwise 0.
 */
void mark_outside(const Problem *problem, Box box, unsigned char mark, unsigned char *marks);

/* The cells that a probe lies in or on: at most two along each axis, and none if it is off the
 * mesh. */
Box probe_cells(const Mesh *mesh, const Probe *probe);

#endif
