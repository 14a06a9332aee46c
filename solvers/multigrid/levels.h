/* The levels of multigrid, with their fields and transfers. */
#ifndef TEALEAF_SOLVERS_MULTIGRID_LEVELS_H
#define TEALEAF_SOLVERS_MULTIGRID_LEVELS_H

#include "solvers/linear/solve.h"
#include "solvers/multigrid/graph_level.h"

/* A copy that adds or drops padding cells, which the level above does not know of. */
typedef struct {
  Box box; /* empty if no copy is needed */
  Periods periods;
} Rewrapping;

typedef struct {
  Grid grid;
  Buffer faces[AXES], mass; /* NULL where the operator has none */
  Buffer rhs, smoothed, z;
  int smoothed_margin, z_margin;
  Transfer *coefficient_halo;
  Transfer *rhs_halo, *z_halo; /* NULL where the margins make them needless */
  Rewrapping arriving;         /* from z to rhs */
  Rewrapping leaving;          /* from z to smoothed */
  Spans spans;
  float relaxation;
  Coarsening coarse;
  Buffer coarse_rhs, coarse_z;
} Level;

typedef struct {
  const System *system;
  Element element;
  double unit; /* the coefficients are divided by this power of two */
  int level_count;
  Level levels[MOST_LEVELS];
  GraphLevels *graphs; /* if the levels below the finest are aggregates, and otherwise NULL */
} Hierarchy;

/* The variant of the kernels that apply a level's operator. */
static inline int hierarchy_variant(const Hierarchy *hierarchy) {
  return hierarchy->system->a.variant | (int)hierarchy->element;
}

/* For the LEVEL_TAKES in a kernel's arguments, and for those of prolong. */
#define LEVEL_OF(hierarchy, level)                                                                 \
  .kx = (level)->faces[X], .ky = (level)->faces[Y], .kz = (level)->faces[Z],                       \
  .mass = (level)->mass, .rhs = (level)->rhs, .spans = (level)->spans, .unit = (hierarchy)->unit,  \
  .relaxation = (level)->relaxation
#define CORRECTION_OF(level)                                                                       \
  .smoothed = (level)->smoothed, .coarse_z = (level)->coarse_z, .z = (level)->z,                   \
  .coarse = (level)->coarse

#endif
