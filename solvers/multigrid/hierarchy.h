/* The levels of multigrid, with their fields and transfers. */
#ifndef TEALEAF_SOLVERS_MULTIGRID_HIERARCHY_H
#define TEALEAF_SOLVERS_MULTIGRID_HIERARCHY_H

#include "solvers/multigrid/graph_level.h"
#include "solvers/solve.h"

/* A copy between a level's own periods and those that the level above sees. */
typedef struct {
  Box box; /* empty if they are the same */
  Periods periods;
} Rewrapping;

typedef struct {
  Grid grid;
  Buffer faces[AXES], mass; /* NULL where the operator has none */
  Buffer rhs, smoothed, z;
  int smoothed_margin, z_margin;
  Transfer *rhs_halo, *z_halo; /* NULL where the margins make them needless */
  Rewrapping arriving;         /* from z to rhs */
  Rewrapping leaving;          /* from z to smoothed */
  Spans spans;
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

/* Of the kernels that apply a level's operator. */
static inline int hierarchy_variant(const Hierarchy *hierarchy) {
  return hierarchy->system->a.variant | hierarchy->element;
}

/* What the system's grid needs, for the finest level to share it. */
int hierarchy_halo(const System *system);

/* What its fields will take on this rank: at most for blocks, and at least for aggregates. */
double hierarchy_bytes(const System *system, Element element);

/* Collective. A's coefficients must be known. */
Hierarchy *hierarchy_create(const System *system, Element element);

#endif
