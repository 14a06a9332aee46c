/* The plan of multigrid's levels: their meshes, which ranks hold them, and which exchange halos.
 *
 * The meshes do not depend on the number of ranks. A level needs no exchange if each rank can
 * compute its halo from a deeper one on the level above. */
#ifndef TEALEAF_SOLVERS_MULTIGRID_SHAPES_H
#define TEALEAF_SOLVERS_MULTIGRID_SHAPES_H

#include "solvers/linear/solve.h"
#include "src/device/profile.h"

typedef struct {
  /* The mesh as the level above sees it. Red and black would clash around an odd period, so there
   * the level adds a padding cell, which has no source. */
  Box given;
  Triple given_wraps;

  Layout arrival; /* the tiles of the level above, coarsened */
  Layout working; /* where those are too small, several ranks hold the same larger one */
  bool is_gathered;
  Triple merges;     /* coarsenings so far, along each axis */
  Triple shift;      /* to the next level */
  double face_ratio; /* face_ratio * c bounds the sum of a cell's faces, per finest cell in it */

  /* How far beyond the tile each field must be valid. */
  int rhs_margin, smoothed_margin, z_margin;
  int wanted_margin; /* of z, by the level above; if it is not z_margin, z is exchanged */
  bool exchanges_rhs;
} Shape;

typedef struct {
  int count;
  Shape of[MOST_LEVELS];
} Shapes;

/* Until A's coefficients are known, the levels go down to a single cell. For aggregates, only the
 * finest is planned. */
Shapes *shapes_plan(const System *system, Levels levels);
void shapes_destroy(Shapes *shapes);

/* A narrower tile is joined to its neighbours, since its halo or a GPU's launches would
 * dominate. */
int least_tile_side(const System *system);

/* 1 along each axis by which a level merges into the next. */
Triple merging_axes(const Operator *a, Box mesh, Triple merges);

bool shape_is_padded(const Shape *shape, int axis);

/* The depth of halo that its fields need room for. */
int shape_halo(const Shape *shape);

#endif
