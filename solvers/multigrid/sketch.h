/* A level that follows the medium, with all that is needed only until the next has been built. */
#ifndef TEALEAF_SOLVERS_MULTIGRID_SKETCH_H
#define TEALEAF_SOLVERS_MULTIGRID_SKETCH_H

#include "solvers/multigrid/hierarchy.h"

enum { GRAPH_HALO = RINGS * REACH };

typedef struct {
  GraphLevel *level;
  Layout layout;
  Grid grid; /* of the places */
  Places places;
  int *counts, *ends;
  float *faces[AXES]; /* on the finest level */
  float *capacity, *leak, *probes[AXES];
  int *labels;
} Sketch;

#define GRAPH_OF(sketch)                                                                           \
  .counts = (sketch)->counts, .ends = (sketch)->ends, .rows = (sketch)->level->rows,               \
  .links = (sketch)->level->links, .weights = (sketch)->level->weights, .kx = (sketch)->faces[X],  \
  .ky = (sketch)->faces[Y], .kz = (sketch)->faces[Z], .places = (sketch)->places

static inline int sketch_nodes(const Sketch *sketch) { return sketch->level->nodes_within[RINGS]; }

/* The finest level's cells as nodes. */
Sketch sketch_of_cells(const Hierarchy *hierarchy, const Layout *layout, Metric metric);

/* The places of the level that `shift` makes of one, with no nodes yet. */
Sketch sketch_below(const System *system, const Sketch *fine, const Layout *arrival, Triple shift);

/* Collective. Given the counts of the places in `arrival`, numbers the nodes and plans their
 * transfers. Returns the transfer of places. */
Transfer *sketch_number_nodes(Sketch *sketch, const Layout *arrival);

/* A cleared float or int for each node, and one more. */
Buffer sketch_list(const Sketch *sketch);

/* Collective. Moves one such list, or two, and may come after a failure on some ranks. */
void sketch_share(const Sketch *sketch, Transfer *transfer, Buffer first, Buffer second);

/* Turns its links into numbers, and frees what the cycle does not need. */
void sketch_finish(const Hierarchy *hierarchy, Sketch *sketch);

#endif
