/* In a steady state, A is singular on a part of the body that no given temperature reaches. Such a
 * part settles at its mean, weighted by capacity, and its cells are made inert. But a drop may
 * drive heat through it, so then its first cell is pinned at 0 instead. */
#ifndef TEALEAF_PHYSICS_MAROONED_H
#define TEALEAF_PHYSICS_MAROONED_H

#include "physics/heat.h"

typedef struct {
  bool has_marked;     /* some cells, so that A must be assembled again */
  bool joins_surfaces; /* some part leaks to two of them */
} Marooning;

/* Collective. A must have been assembled, with no cell marked. It fails if heat enters such a part.
 * It spoils `previous` and the system's first work field. */
Marooning maroon_unreached_parts(Conduction *heat);

#endif
