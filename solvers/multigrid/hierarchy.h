/* The levels of multigrid. They are those of the global mesh, however it is divided. */
#ifndef TEALEAF_SOLVERS_MULTIGRID_HIERARCHY_H
#define TEALEAF_SOLVERS_MULTIGRID_HIERARCHY_H

#include "solvers/solve.h"
#include "src/profile.h"

/* Deep enough for one exchange to serve the sweeps down and the sweeps up. */
enum { LEVEL_HALO = 2 * HALF_SWEEPS };

/* A level's problem arrives on the tiles of the level above, merged. Where those have become too
 * small it is gathered onto fewer ranks, and its solution is scattered back. Where they have not,
 * `arrival` is the same as `grid`, and shares its fields. */
typedef struct {
  Grid arrival, grid;
  Buffer arriving_rhs, leaving_z; /* on `arrival` */
  Buffer kx, ky, rhs, smoothed, z;
  Transfer *arrive, *leave; /* both fill halos too; `leave` is NULL if there is nothing to do */
  Spans spans;
  Coarsening coarse;
  Buffer coarse_rhs, coarse_z;
} Level;

typedef struct {
  Element element;
  int level_count;
  Level levels[MOST_LEVELS];
} Hierarchy;

/* What its fields will take on this rank, at most. */
double hierarchy_bytes(const System *system, Element element);

/* Collective. A's coefficients must be known. */
Hierarchy *hierarchy_create(const System *system, Element element);

#endif
