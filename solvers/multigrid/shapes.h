/* The plan of multigrid's levels: their meshes, which ranks hold them, and which exchange halos.
 *
 * The meshes are those of the global one, however it is divided. A level needs no exchange where
 * the ranks can work out its halo for themselves, from a deeper one on the level above. */
#ifndef TEALEAF_SOLVERS_MULTIGRID_SHAPES_H
#define TEALEAF_SOLVERS_MULTIGRID_SHAPES_H

#include "solvers/linear/solve.h"
#include "src/device/profile.h"

typedef struct {
  /* What the level above sees. Where it wraps around an odd number of cells, the colours would
   * clash, so the level has one more: a padding cell, which has no source. */
  Box given;
  Triple given_wraps;

  Layout arrival; /* the tiles above, merged */
  Layout working; /* where those are too small, several ranks hold the same larger one */
  bool is_gathered;
  Triple merges;     /* so far */
  Triple shift;      /* to the next level */
  double face_ratio; /* at most this times c: a cell's faces over its finest cells */

  /* How far beyond the tile each must be right. */
  int rhs_margin, smoothed_margin, z_margin;
  int wanted_margin; /* of z, by the level above; if it is not z_margin, z is exchanged */
  bool exchanges_rhs;
} Shape;

typedef struct {
  int count;
  Shape of[MOST_LEVELS];
} Shapes;

/* Until A's coefficients are known, they go down to a single cell. For aggregates, there is only
 * the finest. */
Shapes *shapes_plan(const System *system, Levels levels);
void shapes_destroy(Shapes *shapes);

/* A narrower tile would be mostly halo, or on a GPU mostly launch, so it joins its neighbours. */
int least_tile_side(const System *system);

/* 1 along each axis by which a level merges into the next. */
Triple merging_axes(const Operator *a, Box mesh, Triple merges);

bool shape_is_padded(const Shape *shape, int axis);

/* The depth of halo that its fields need room for. */
int shape_halo(const Shape *shape);

#endif
