/* The weights and masses of a level of aggregates.
 *
 * Adding up the edges between two aggregates overrates their coupling, by as much as heat must also
 * cross their insides: twice in a uniform medium, and not at all for a good conductor in a poor
 * one. Test vectors measure that. Each is a nearly steady temperature that rises along one axis. An
 * edge counts by the share of the drop between the aggregates that occurs across it. */
#ifndef TEALEAF_SRC_KERNELS_UPSCALE_H
#define TEALEAF_SRC_KERNELS_UPSCALE_H

#include "src/kernels/aggregate.h"

/* Where the test vectors hardly fall, their shares are noise, which these bound. */
#define LEAST_SHARE_OF_DROP 0.2F
#define MOST_SHARE_OF_DROP 1.5F

/* Keeps a node that has no edge and no capacity from dividing 0 by 0. */
#define LEAST_MASS 1e-30F

/* The test vector along an axis is kept less the position of its node's bin, in the finest cells.
 */
typedef struct {
  float of[AXES];
} TestValues;

typedef struct {
  float side[AXES]; /* of a finest cell; 0 along an axis that has no test vector */
} Metric;

#define TESTS_TAKES(A, kind, name)                                                                 \
  A(kind, float, name##_x) A(kind, float, name##_y) A(kind, float, name##_z)
#define TESTS_OF(name, n) test_values_at(metric, name##_x, name##_y, name##_z, n)

#define COARSE_BINS_TAKES(A)                                                                       \
  A(value, Blocks, blocks) A(in, int, coarse_counts) A(in, int, coarse_ends)
#define MERGING_TAKES(A)                                                                           \
  GRAPH_TAKES(A)                                                                                   \
  COARSE_BINS_TAKES(A)                                                                             \
  A(in, int, labels)                                                                               \
  A(value, Metric, metric) TESTS_TAKES(A, in, test) A(out, int, member_rows) A(out, int, draft_rows)

/* A weighted Jacobi step for one test vector. */
#define relax_test_vector_TAKES(A, REAL)                                                           \
  GRAPH_TAKES(A)                                                                                   \
  A(in, float, test) A(out, float, relaxed) A(value, int, which) A(value, float, step)
KERNEL(relax_test_vector, Cell cell) {
  const Graph graph = GRAPH, *g = &graph;
  const int position = which == X ? cell.i : which == Y ? cell.j : cell.k;
  FOR_EACH_NODE(g, triple_of(cell.i, cell.j, cell.k), node) {
    const float here = test[node.number];
    float diagonal = 0, inflow = 0;
    FOR_EACH_EDGE(g, node, edge) {
      const float weight = weight_of(g, node.number, edge);
      const Node other = node_linked(g, node.bin, link_of(g, edge));
      float rise = test[other.number] - here;
      for (int axis = 0; axis < AXES; axis++)
        if (axis == which)
          rise += gap_between(&g->bins, axis, position, other.bin.along[axis]);
      inflow += weight * rise;
      diagonal += weight;
    }
    relaxed[node.number] = diagonal > 0 ? here + step * inflow / diagonal : here;
  }
  return no_sums();
}

CELL_FUNCTION TestValues test_values_at(Metric metric, GLOBAL const float *x, GLOBAL const float *y,
                                        GLOBAL const float *z, int n) {
  TestValues values = {{metric.side[X] > 0 ? x[n] : 0, metric.side[Y] > 0 ? y[n] : 0,
                        metric.side[Z] > 0 ? z[n] : 0}};
  return values;
}

/* Its block, which may be a periodic image, and its slot there. */
CELL_FUNCTION Node aggregate_of(const Graph *g, Triple shift, READS(int) labels, Node node) {
  const int label = labels[node.number];
  Node aggregate = {bin_linked(block_of(&g->bins, shift, node.bin), label), slot_in(label)};
  return aggregate;
}

CELL_FUNCTION Triple coarse_bin(Blocks blocks, Triple block) {
  for (int axis = 0; axis < AXES; axis++)
    block.along[axis] = blocks.unwraps.along[axis] ? 0 : block.along[axis];
  return block;
}

#define COARSE_NODE(aggregate) coarse_node(blocks, coarse_counts, coarse_ends, aggregate)
CELL_FUNCTION int coarse_node(Blocks blocks, READS(int) counts, READS(int) ends, Node aggregate) {
  const Index at = index_of(blocks.frame, coarse_bin(blocks, aggregate.bin));
  return ends[at] - counts[at] + aggregate.number;
}

/* None to itself, or to a pinned node. Only across the short block at a periodic side could one
 * reach too far. */
CELL_FUNCTION int link_between(Blocks blocks, Node from, Node to) {
  const Triple offset = triple_between(coarse_bin(blocks, from.bin), coarse_bin(blocks, to.bin));
  const int span = span_of(offset);
  return span > REACH || to.number == NO_SLOT || (span == 0 && from.number == to.number)
             ? NO_LINK
             : link_to(offset, to.number);
}

CELL_FUNCTION Triple start_of(const Graph *g, Triple shift, Triple block) {
  return triple_of(block_start(&g->bins, shift, X, block.along[X]),
                   block_start(&g->bins, shift, Y, block.along[Y]),
                   block_start(&g->bins, shift, Z, block.along[Z]));
}

CELL_FUNCTION void add_to_mean(WRITES(float) mean, int n, float share, float value) {
  mean[n] += share * (value - mean[n]);
}

/* Visits blocks. Counts each aggregate's members and their edges, and finds its capacity and its
 * test vectors, in which a member weighs as much as its edges do. */
#define tally_aggregates_TAKES(A, REAL)                                                            \
  MERGING_TAKES(A)                                                                                 \
  TESTS_TAKES(A, out, mean)                                                                        \
  A(out, float, heft) A(in, float, capacity) A(out, float, coarse_capacity)
KERNEL(tally_aggregates, Cell cell) {
  const Graph graph = GRAPH, *g = &graph;
  const Triple block = triple_of(cell.i, cell.j, cell.k), start = start_of(g, blocks.shift, block);
  const Box around = bins_in(&g->bins, blocks.shift, block, 1);
  FOR_EACH_BIN(around, bin) FOR_EACH_NODE(g, bin, node) {
    const Node own = aggregate_of(g, blocks.shift, labels, node);
    if (own.number == NO_SLOT || span_of(triple_between(own.bin, block)) > 0)
      continue;
    const int n = COARSE_NODE(own);
    float weight = LEAST_MASS;
    FOR_EACH_EDGE(g, node, edge) {
      const Node other = node_linked(g, bin, link_of(g, edge));
      weight += weight_of(g, node.number, edge);
      draft_rows[n + 1] +=
          link_between(blocks, own, aggregate_of(g, blocks.shift, labels, other)) != NO_LINK;
    }
    member_rows[n + 1] += 1;
    coarse_capacity[n] += capacity[node.number];
    heft[n] += weight;
    TestValues values = TESTS_OF(test, node.number);
    for (int axis = 0; axis < AXES; axis++)
      values.of[axis] += gap_between(&g->bins, axis, start.along[axis], bin.along[axis]);
    if (metric.side[X] > 0)
      add_to_mean(mean_x, n, weight / heft[n], values.of[X]);
    if (metric.side[Y] > 0)
      add_to_mean(mean_y, n, weight / heft[n], values.of[Y]);
    if (metric.side[Z] > 0)
      add_to_mean(mean_z, n, weight / heft[n], values.of[Z]);
  }
  return no_sums();
}

CELL_FUNCTION float squared_drop(const Bins *bins, Metric metric, Triple from, TestValues at_from,
                                 Triple to, TestValues at_to) {
  float total = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const float gap = gap_between(bins, axis, from.along[axis], to.along[axis]);
    const float drop = metric.side[axis] * (gap + (at_to.of[axis] - at_from.of[axis]));
    total += drop * drop;
  }
  return total;
}

/* From two squares. Devices may round a float's root and quotient differently, and a double's not.
 */
CELL_FUNCTION float share_of_drop(float part, float whole) {
  const float least = LEAST_SHARE_OF_DROP, most = MOST_SHARE_OF_DROP;
  return part >= most * most * whole     ? most
         : part <= least * least * whole ? least
                                         : (float)sqrt((double)part / whole);
}

/* A member's leak, in series with its edges inside the aggregate, of whose heft it is not the
 * `rest`. The factor halves a held side in a uniform medium, to within a tenth in 2D and in 3D. */
CELL_FUNCTION float leak_from_centre(double leak, double inside, double rest) {
  return (float)(inside > 0 ? leak / (1 + 1.7 * rest * rest * leak / inside) : leak);
}

/* Visits blocks. Lists each aggregate's members, and drafts its row. A draft has room for every
 * edge that leaves the aggregate. Its weights are doubles, so that an edge's two ends find the same
 * sum in any order. */
#define draft_aggregates_TAKES(A, REAL)                                                            \
  MERGING_TAKES(A)                                                                                 \
  TESTS_TAKES(A, in, mean)                                                                         \
  A(in, float, heft)                                                                               \
  A(in, float, leak)                                                                               \
  A(value, int, has_leaks)                                                                         \
  A(out, float, coarse_leak)                                                                       \
  A(out, int, listed)                                                                              \
  A(out, int, members) A(out, int, degrees) A(out, int, draft_links) A(out, double, draft_weights)
KERNEL(draft_aggregates, Cell cell) {
  const Graph graph = GRAPH, *g = &graph;
  const Triple block = triple_of(cell.i, cell.j, cell.k), start = start_of(g, blocks.shift, block);
  const Box around = bins_in(&g->bins, blocks.shift, block, 1);
  FOR_EACH_BIN(around, bin) FOR_EACH_NODE(g, bin, node) {
    const Node own = aggregate_of(g, blocks.shift, labels, node);
    if (own.number == NO_SLOT || span_of(triple_between(own.bin, block)) > 0)
      continue;
    const int n = COARSE_NODE(own);
    const TestValues values = TESTS_OF(test, node.number), means = TESTS_OF(mean, n);
    members[member_rows[n] + listed[n]++] = node.number;
    float inside = 0, outside = 0, lost = has_leaks ? leak[node.number] : 0;
    FOR_EACH_EDGE(g, node, edge) {
      const Node other = node_linked(g, bin, link_of(g, edge));
      const Node foreign = aggregate_of(g, blocks.shift, labels, other);
      const int link = link_between(blocks, own, foreign);
      const float weight = weight_of(g, node.number, edge);
      const bool is_inside = link == NO_LINK && foreign.number != NO_SLOT;
      inside += is_inside ? weight : 0;
      outside += is_inside ? 0 : weight;
      lost += foreign.number == NO_SLOT ? weight : 0;
      if (link == NO_LINK)
        continue;
      const float share = share_of_drop(
          squared_drop(&g->bins, metric, bin, values, other.bin, TESTS_OF(test, other.number)),
          squared_drop(&g->bins, metric, start, means, start_of(g, blocks.shift, foreign.bin),
                       TESTS_OF(mean, COARSE_NODE(foreign))));
      int entry = draft_rows[n];
      const int end = entry + degrees[n];
      while (entry < end && draft_links[entry] != link)
        entry++;
      degrees[n] += entry == end;
      draft_links[entry] = link;
      draft_weights[entry] = (entry < end ? draft_weights[entry] : 0) + share * weight;
    }
    if (lost > 0)
      coarse_leak[n] += leak_from_centre(lost, inside, 1 - (inside + outside) / (double)heft[n]);
  }
  return no_sums();
}

/* These two visit a list of nodes. One that another rank has drafted has no draft here. */
#define copy_rows_TAKES(A, REAL)                                                                   \
  A(in, int, draft_rows)                                                                           \
  A(in, int, draft_links)                                                                          \
  A(in, double, draft_weights)                                                                     \
  A(in, int, rows) A(out, int, links) A(out, float, weights) A(value, int, nodes)
KERNEL(copy_rows, Cell cell) {
  const Index n = cell.at;
  if (n >= nodes || draft_rows[n] == draft_rows[n + 1])
    return no_sums();
  for (int edge = rows[n], entry = draft_rows[n]; edge < rows[n + 1]; edge++, entry++) {
    links[edge] = draft_links[entry];
    weights[edge] = (float)draft_weights[entry];
  }
  return no_sums();
}

/* Sweeps alone solve a level on which no node is stiff. */
#define weigh_nodes_TAKES(A, REAL)                                                                 \
  A(in, int, rows)                                                                                 \
  A(in, float, weights)                                                                            \
  A(in, float, capacity)                                                                           \
  A(in, float, leak)                                                                               \
  A(out, float, mass) A(out, float, diagonal) A(out, int, is_stiff) A(value, int, nodes)
KERNEL(weigh_nodes, Cell cell) {
  const Index n = cell.at;
  if (n >= nodes)
    return no_sums();
  float edges = 0;
  for (int edge = rows[n]; edge < rows[n + 1]; edge++)
    edges += weights[edge];
  mass[n] = capacity[n] + leak[n] + LEAST_MASS;
  diagonal[n] = mass[n] + edges;
  is_stiff[n] = edges > 2 * mass[n];
  return no_sums();
}

/* Once a level has been coarsened, these two turn its labels and links into this rank's numbers. */
#define find_parents_TAKES(A, REAL)                                                                \
  GRAPH_TAKES(A) COARSE_BINS_TAKES(A) A(out, int, labels) A(value, int, no_parent)
KERNEL(find_parents, Cell cell) {
  const Graph graph = GRAPH, *g = &graph;
  FOR_EACH_NODE(g, triple_of(cell.i, cell.j, cell.k), node) {
    const Node aggregate = aggregate_of(g, blocks.shift, labels, node);
    labels[node.number] = aggregate.number == NO_SLOT ? no_parent : COARSE_NODE(aggregate);
  }
  return no_sums();
}

#define resolve_links_TAKES(A, REAL) GRAPH_TAKES(A) A(out, int, resolved)
KERNEL(resolve_links, Cell cell) {
  const Graph graph = GRAPH, *g = &graph;
  FOR_EACH_NODE(g, triple_of(cell.i, cell.j, cell.k), node)
  for (int edge = rows[node.number]; edge < rows[node.number + 1]; edge++)
    resolved[edge] = node_linked(g, node.bin, resolved[edge]).number;
  return no_sums();
}

#endif
