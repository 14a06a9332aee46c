/* The weights and masses of a level of aggregates.
 *
 * The sum of the edges between two aggregates overestimates their coupling, since heat must also
 * cross their interiors: by a factor of 2 in a uniform medium, and not at all for a good conductor
 * in a poor one. So each edge is scaled by its share of the temperature drop between the two
 * aggregates. The drops come from test vectors: nearly steady temperatures, each rising along one
 * axis. */
#ifndef TEALEAF_SRC_KERNELS_UPSCALE_H
#define TEALEAF_SRC_KERNELS_UPSCALE_H

#include "src/kernels/aggregate.h"

/* Bounds on that share, which is noise where the test vectors are nearly flat. */
#define LEAST_SHARE_OF_DROP 0.2F
#define MOST_SHARE_OF_DROP 1.5F

/* Keeps a node that has no edge and no capacity from dividing 0 by 0. */
#define LEAST_MASS 1e-30F

/* The test vectors at a node. Each is stored minus the position of the node's bin along its axis,
 * in cells of the finest level. */
typedef struct {
  float of[AXES];
} TestValues;

typedef struct {
  float side[AXES]; /* of a finest cell; 0 along an axis that has no test vector */
} Metric;

#define TEST_VECTORS_TAKES(A, kind, name)                                                          \
  A(kind, float, name##_x) A(kind, float, name##_y) A(kind, float, name##_z)
#define TEST_VALUES_OF(name, n) test_values_at(metric, name##_x, name##_y, name##_z, n)

#define COARSE_BINS_TAKES(A)                                                                       \
  A(value, Blocks, blocks) A(in, int, coarse_counts) A(in, int, coarse_ends)
#define MERGING_TAKES(A)                                                                           \
  GRAPH_TAKES(A)                                                                                   \
  COARSE_BINS_TAKES(A)                                                                             \
  A(in, int, labels)                                                                               \
  A(value, Metric, metric)                                                                         \
  TEST_VECTORS_TAKES(A, in, test_vector) A(out, int, member_rows) A(out, int, draft_rows)

CELL_FUNCTION TestValues test_values_at(Metric metric, GLOBAL const float *x, GLOBAL const float *y,
                                        GLOBAL const float *z, int n) {
  TestValues values = {{metric.side[X] > 0 ? x[n] : 0, metric.side[Y] > 0 ? y[n] : 0,
                        metric.side[Z] > 0 ? z[n] : 0}};
  return values;
}

/* A weighted Jacobi step for each test vector. */
#define relax_test_vectors_TAKES(A, REAL)                                                          \
  GRAPH_TAKES(A)                                                                                   \
  A(value, Metric, metric)                                                                         \
  TEST_VECTORS_TAKES(A, in, test_vector) TEST_VECTORS_TAKES(A, out, relaxed) A(value, float, step)
KERNEL(relax_test_vectors, Cell cell) {
  const Graph graph = GRAPH, *g = &graph;
  FOR_EACH_NODE(g, triple_of(cell.i, cell.j, cell.k), node) {
    TestValues values = TEST_VALUES_OF(test_vector, node.number), inflow = {{0}};
    float diagonal = 0;
    FOR_EACH_EDGE(g, node, edge) {
      const float weight = weight_of(g, node.number, edge);
      const Node other = node_linked(g, node.bin, link_of(g, edge));
      const TestValues there = TEST_VALUES_OF(test_vector, other.number);
      for (int axis = 0; axis < AXES; axis++)
        inflow.of[axis] +=
            weight * (there.of[axis] - values.of[axis] +
                      gap_between(&g->bins, axis, node.bin.along[axis], other.bin.along[axis]));
      diagonal += weight;
    }
    for (int axis = 0; axis < AXES; axis++)
      values.of[axis] += diagonal > 0 ? step * inflow.of[axis] / diagonal : 0;
    if (metric.side[X] > 0)
      relaxed_x[node.number] = values.of[X];
    if (metric.side[Y] > 0)
      relaxed_y[node.number] = values.of[Y];
    if (metric.side[Z] > 0)
      relaxed_z[node.number] = values.of[Z];
  }
  return no_sums();
}

/* A node's aggregate: the block, which may be a periodic image, and the slot in it. */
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

CELL_FUNCTION Triple offset_between(Blocks blocks, Node from, Node to) {
  return triple_between(coarse_bin(blocks, from.bin), coarse_bin(blocks, to.bin));
}

/* The link between two aggregates. NO_LINK if they are the same, if `to` is pinned, or if they are
 * more than REACH apart, which can happen only across the short block at a periodic side. */
CELL_FUNCTION int link_between(Blocks blocks, Node from, Node to) {
  const Triple offset = offset_between(blocks, from, to);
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

/* Visits blocks. Counts each aggregate's members and outgoing edges, sums its capacity, and
 * averages its test vectors, weighting each member by the sum of its edges. */
#define tally_aggregates_TAKES(A, REAL)                                                            \
  MERGING_TAKES(A)                                                                                 \
  TEST_VECTORS_TAKES(A, out, mean)                                                                 \
  A(out, float, total_weight) A(in, float, capacity) A(out, float, coarse_capacity)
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
    total_weight[n] += weight;
    TestValues values = TEST_VALUES_OF(test_vector, node.number);
    for (int axis = 0; axis < AXES; axis++)
      values.of[axis] += gap_between(&g->bins, axis, start.along[axis], bin.along[axis]);
    if (metric.side[X] > 0)
      add_to_mean(mean_x, n, weight / total_weight[n], values.of[X]);
    if (metric.side[Y] > 0)
      add_to_mean(mean_y, n, weight / total_weight[n], values.of[Y]);
    if (metric.side[Z] > 0)
      add_to_mean(mean_z, n, weight / total_weight[n], values.of[Z]);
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

/* sqrt(part / whole), clamped. It uses doubles because devices may round a float's root and
 * quotient differently. */
CELL_FUNCTION float share_of_drop(float part, float whole) {
  const float least = LEAST_SHARE_OF_DROP, most = MOST_SHARE_OF_DROP;
  return part >= most * most * whole     ? most
         : part <= least * least * whole ? least
                                         : (float)sqrt((double)part / whole);
}

/* A member's leak, in series with its edges `inside` the aggregate. `rest` is the other members'
 * share of the aggregate's total weight. With 1.7, a uniform medium's leak to a side at fixed
 * temperature is halved, to within a tenth, in 2D and in 3D. */
CELL_FUNCTION float leak_from_centre(double leak, double inside, double rest) {
  return (float)(inside > 0 ? leak / (1 + 1.7 * rest * rest * leak / inside) : leak);
}

/* Visits blocks. Lists each aggregate's members, and builds a draft of its matrix row, with room
 * for every edge that leaves the aggregate. The weights are summed in doubles, so that an edge's
 * two ends get the same value whatever the order. */
#define draft_aggregates_TAKES(A, REAL)                                                            \
  MERGING_TAKES(A)                                                                                 \
  TEST_VECTORS_TAKES(A, in, mean)                                                                  \
  A(in, float, total_weight)                                                                       \
  A(in, float, leak)                                                                               \
  A(value, int, has_leaks)                                                                         \
  A(value, int, has_gaps)                                                                          \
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
    const TestValues values = TEST_VALUES_OF(test_vector, node.number),
                     means = TEST_VALUES_OF(mean, n);
    members[member_rows[n] + listed[n]++] = node.number;
    float inside = 0, outside = 0, lost = has_leaks ? leak[node.number] : 0;
    FOR_EACH_EDGE(g, node, edge) {
      const Node other = node_linked(g, bin, link_of(g, edge));
      const Node foreign = aggregate_of(g, blocks.shift, labels, other);
      const int link = link_between(blocks, own, foreign);
      const float weight = weight_of(g, node.number, edge);
      /* Between gaps, an edge that is too long to keep may be a part's only tie, so it leaks. */
      const bool is_lost = foreign.number == NO_SLOT ||
                           (has_gaps && span_of(offset_between(blocks, own, foreign)) > REACH);
      const bool is_inside = link == NO_LINK && !is_lost;
      inside += is_inside ? weight : 0;
      outside += is_inside ? 0 : weight;
      lost += is_lost ? weight : 0;
      if (link == NO_LINK)
        continue;
      const float share = share_of_drop(squared_drop(&g->bins, metric, bin, values, other.bin,
                                                     TEST_VALUES_OF(test_vector, other.number)),
                                        squared_drop(&g->bins, metric, start, means,
                                                     start_of(g, blocks.shift, foreign.bin),
                                                     TEST_VALUES_OF(mean, COARSE_NODE(foreign))));
      int entry = draft_rows[n];
      const int end = entry + degrees[n];
      while (entry < end && draft_links[entry] != link)
        entry++;
      degrees[n] += entry == end;
      draft_links[entry] = link;
      draft_weights[entry] = (entry < end ? draft_weights[entry] : 0) + share * weight;
    }
    if (lost > 0)
      coarse_leak[n] +=
          leak_from_centre(lost, inside, 1 - (inside + outside) / (double)total_weight[n]);
  }
  return no_sums();
}

/* Visits a list of nodes, and packs their drafts into CSR rows. Another rank's node has no draft
 * here. */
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

/* Finds each node's mass and diagonal. A level with no stiff node needs no coarser one. */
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
