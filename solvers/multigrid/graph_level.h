/* The levels of aggregates, as the host sees them. src/kernels/graph.h describes one. */
#ifndef TEALEAF_SOLVERS_MULTIGRID_GRAPH_LEVEL_H
#define TEALEAF_SOLVERS_MULTIGRID_GRAPH_LEVEL_H

#include "comms/transfer.h"
#include "src/device/profile.h"

typedef struct {
  int64_t bins; /* on all ranks */
  /* Nodes are numbered from the tile outwards. This many lie within n * REACH bins of it. */
  int nodes_within[RINGS + 1];
  int *rows, *links;
  float *weights, *mass, *diagonal;
  int *member_rows, *members; /* on the level above */
  int *parents;               /* on the level below */
  Buffer rhs, z[2];  /* after the last node comes a zero, for those above that have no parent */
  Transfer *arrival; /* from the ranks that restrict to a node */
  Transfer *halo;
} GraphLevel;

/* Level 0 is the mesh, and has only its parents. */
typedef struct {
  int count;
  GraphLevel of[MOST_LEVELS];
} GraphLevels;

/* The weight of step n, for `count` Jacobi steps that make a Chebyshev polynomial of the fourth
 * kind. That needs only an upper bound on the spectrum of D^-1 A, which here is 2. */
static inline float jacobi_step(int n, int count) {
  return (float)(1 / (1 - cos(2 * M_PI * (count - n) / (2 * count + 1))));
}

#endif
