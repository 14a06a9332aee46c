/* Random media that are hard for solvers. A cell depends only on the seed and on its place, so any
 * rank can make any part of one. docs/media.md describes each. */
#ifndef TEALEAF_PHYSICS_MEDIA_H
#define TEALEAF_PHYSICS_MEDIA_H

#include "physics/problem.h"

/* `problem` names a medium, and must outlive the result. */
CellSource medium_cells(const Problem *problem);

#endif
