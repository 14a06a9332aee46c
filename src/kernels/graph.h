/* A multigrid level of aggregates: a graph, whose nodes are joined by weighted edges. The level
 * also has a mesh, whose cells are called bins. Each bin holds any number of nodes.
 *
 * Ranks number their nodes differently, so while levels are built an edge names its other end by a
 * link: an int that packs the offset to that node's bin, and its slot (its index in the bin). */
#ifndef TEALEAF_SRC_KERNELS_GRAPH_H
#define TEALEAF_SRC_KERNELS_GRAPH_H

#include "src/kernels/level.h"

/* No edge spans more than REACH bins along an axis. A rank's halo has RINGS rings of nodes, each
 * REACH bins deep. */
enum { REACH = 2, RINGS = 2, OFFSET_BITS = 3, NO_LINK = -1 };

typedef struct {
  Frame frame;
  Box all;       /* the bins, with their periodic images */
  Triple period; /* in bins; 0 along an axis that does not wrap */
  Triple finest; /* the cells of the finest level */
  Triple merges; /* coarsenings so far: a bin is 2^merges cells wide, unless it is the last */
  int cell_axes; /* 2 or 3 on the finest level, where nodes are cells; otherwise 0 */
} Bins;

/* A bin has nodes ends[bin] - counts[bin] to ends[bin] - 1. Edges are in CSR form, with `rows` as
 * the row pointers. The finest level has the faces kx, ky and kz instead. */
typedef struct {
  GLOBAL const int *counts, *ends, *rows, *links;
  GLOBAL const float *weights, *kx, *ky, *kz;
  Bins bins;
} Graph;

#define GRAPH_TAKES(A)                                                                             \
  A(in, int, counts)                                                                               \
  A(in, int, ends)                                                                                 \
  A(in, int, rows)                                                                                 \
  A(in, int, links)                                                                                \
  A(in, float, weights) A(in, float, kx) A(in, float, ky) A(in, float, kz) A(value, Bins, bins)
#define GRAPH                                                                                      \
  { counts, ends, rows, links, weights, kx, ky, kz, bins }

typedef struct {
  Triple bin;
  int number;
} Node;

CELL_FUNCTION Triple triple_of(int x, int y, int z) {
  Triple triple = {{x, y, z}};
  return triple;
}

CELL_FUNCTION Triple triple_between(Triple from, Triple to) {
  return triple_of(to.along[X] - from.along[X], to.along[Y] - from.along[Y],
                   to.along[Z] - from.along[Z]);
}

/* The greatest distance along any axis. */
CELL_FUNCTION int span_of(Triple offset) {
  int most = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const int distance = offset.along[axis] < 0 ? -offset.along[axis] : offset.along[axis];
    most = distance > most ? distance : most;
  }
  return most;
}

CELL_FUNCTION Index index_of(Frame frame, Triple bin) {
  return index_in(frame, bin.along[X], bin.along[Y], bin.along[Z]);
}

CELL_FUNCTION int link_to(Triple offset, int slot) {
  for (int axis = 0; axis < AXES; axis++)
    slot = (slot << OFFSET_BITS) + offset.along[axis] + REACH;
  return slot;
}

CELL_FUNCTION int slot_in(int link) { return link >> AXES * OFFSET_BITS; }

CELL_FUNCTION Triple bin_linked(Triple from, int link) {
  for (int axis = AXES - 1; axis >= 0; axis--, link >>= OFFSET_BITS)
    from.along[axis] += (link & ((1 << OFFSET_BITS) - 1)) - REACH;
  return from;
}

CELL_FUNCTION int end_node(const Graph *g, Triple bin) {
  const Index at = index_of(g->bins.frame, bin);
  return g->bins.cell_axes ? (int)at + 1 : g->ends[at];
}

CELL_FUNCTION int first_node(const Graph *g, Triple bin) {
  return end_node(g, bin) - (g->bins.cell_axes ? 1 : g->counts[index_of(g->bins.frame, bin)]);
}

CELL_FUNCTION Node node_linked(const Graph *g, Triple from, int link) {
  Node node = {bin_linked(from, link), 0};
  node.number = first_node(g, node.bin) + slot_in(link);
  return node;
}

/* On the finest level, edges 2 * axis and 2 * axis + 1 are a cell's lower and upper faces. */
CELL_FUNCTION int first_edge(const Graph *g, int node) {
  return g->bins.cell_axes ? 0 : g->rows[node];
}

CELL_FUNCTION int end_edge(const Graph *g, int node) {
  return g->bins.cell_axes ? 2 * g->bins.cell_axes : g->rows[node + 1];
}

CELL_FUNCTION float weight_of(const Graph *g, int node, int edge) {
  if (!g->bins.cell_axes)
    return g->weights[edge];
  const Index at = node - (edge & 1 ? 0 : stride_along(g->bins.frame, edge / 2));
  return edge / 2 == X ? g->kx[at] : edge / 2 == Y ? g->ky[at] : g->kz[at];
}

CELL_FUNCTION int link_of(const Graph *g, int edge) {
  if (!g->bins.cell_axes)
    return g->links[edge];
  const int step = edge & 1 ? 1 : -1, axis = edge / 2;
  return link_to(triple_of(axis == X ? step : 0, axis == Y ? step : 0, axis == Z ? step : 0), 0);
}

/* node_sweeps exists only as a tuned kernel, for a small level that has no halo. It is
 * node_restrict if `members` is given, or node_prolong if `parents` is; then a node_sweep for each
 * of the `steps`; then, if `residual` is given, the sweep that finds that. `other` is the vector
 * that comes from the level above or below. */
enum { MOST_JACOBI_STEPS = 5 };
typedef struct {
  int count;
  float of[MOST_JACOBI_STEPS];
} JacobiSteps;
#define node_sweeps_TAKES(A, REAL)                                                                 \
  A(in, int, rows)                                                                                 \
  A(in, int, links)                                                                                \
  A(in, float, weights)                                                                            \
  A(in, float, mass)                                                                               \
  A(in, int, member_rows)                                                                          \
  A(in, int, members)                                                                              \
  A(in, int, parents)                                                                              \
  A(in, REAL, other)                                                                               \
  A(out, REAL, rhs)                                                                                \
  A(out, REAL, z) A(out, REAL, residual) A(value, JacobiSteps, steps) A(value, int, nodes)

#define FOR_EACH_NODE(g, at, node)                                                                 \
  for (Node node = {at, first_node(g, at)}; node.number < end_node(g, at); node.number++)

#define FOR_EACH_BIN(box, bin)                                                                     \
  for (Triple bin = triple_of((box).lo[X], (box).lo[Y], (box).lo[Z]); bin.along[Z] < (box).hi[Z];  \
       bin = bin_after(box, bin))

#define FOR_EACH_EDGE(g, node, edge)                                                               \
  for (int edge = first_edge(g, (node).number); edge < end_edge(g, (node).number); edge++)         \
    if (weight_of(g, (node).number, edge) > 0)

CELL_FUNCTION Triple bin_after(Box box, Triple bin) {
  const bool ends_row = bin.along[X] + 1 == box.hi[X];
  const bool ends_plane = ends_row && bin.along[Y] + 1 == box.hi[Y];
  return triple_of(ends_row ? box.lo[X] : bin.along[X] + 1,
                   ends_plane ? box.lo[Y] : bin.along[Y] + ends_row, bin.along[Z] + ends_plane);
}

/* The distance from the start of one bin to that of another, in cells of the finest level. */
CELL_FUNCTION float gap_between(const Bins *bins, int axis, int from, int to) {
  const int period = bins->period.along[axis];
  const int laps = laps_to(to, period) - laps_to(from, period);
  return (float)((Index)laps * bins->finest.along[axis] +
                 (to - from - laps * period) * ((Index)1 << bins->merges.along[axis]));
}

#endif
