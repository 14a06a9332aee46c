/* A level of aggregates under construction, with the data needed only until the next is built. */
#ifndef TEALEAF_SOLVERS_MULTIGRID_GRAPH_BUILDER_H
#define TEALEAF_SOLVERS_MULTIGRID_GRAPH_BUILDER_H

#include "solvers/multigrid/levels.h"

enum { GRAPH_HALO = RINGS * REACH };

typedef struct {
  GraphLevel *level;
  Layout layout;
  Grid grid; /* of the bins */
  Bins bins;
  int *counts, *ends;
  float *faces[AXES]; /* on the finest level */
  float *capacity, *leak, *test_vectors[AXES];
  int *labels;
} GraphBuilder;

#define GRAPH_OF(builder)                                                                          \
  .counts = (builder)->counts, .ends = (builder)->ends, .rows = (builder)->level->rows,            \
  .links = (builder)->level->links, .weights = (builder)->level->weights,                          \
  .kx = (builder)->faces[X], .ky = (builder)->faces[Y], .kz = (builder)->faces[Z],                 \
  .bins = (builder)->bins

static inline int builder_nodes(const GraphBuilder *builder) {
  return builder->level->nodes_within[RINGS];
}

/* The finest level's cells as nodes. */
GraphBuilder builder_of_cells(const Hierarchy *hierarchy, const Layout *layout, Metric metric);

/* The next coarser level, halved along the axes in `shift`. It has bins, but no nodes yet. */
GraphBuilder builder_below(const System *system, const GraphBuilder *fine, const Layout *arrival,
                           Triple shift);

/* Collective. Given the counts of the bins in `arrival`, numbers the nodes and plans their
 * transfers. Returns the transfer of bins. */
Transfer *builder_number_nodes(GraphBuilder *builder, const Layout *arrival);

/* Allocates a zeroed float or int for each node, and one more. */
Buffer builder_create_list(const GraphBuilder *builder);

/* Collective. Transfers one or two such lists, after checking that no rank has failed. */
void builder_share(const GraphBuilder *builder, Transfer *transfer, Buffer first, Buffer second);

/* Turns the level's links into node numbers, and frees what the cycle does not need. */
void builder_finish(const Hierarchy *hierarchy, GraphBuilder *builder);

#endif
