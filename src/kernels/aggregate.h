/* Groups a level's nodes into aggregates, which become the nodes of the next.
 *
 * A block is the bins that merge into one coarse bin. A part is a set of a block's nodes that
 * strong edges connect. An aggregate is a part, plus any isolated nodes that join it. The result
 * does not depend on how the mesh is divided among ranks. */
#ifndef TEALEAF_SRC_KERNELS_AGGREGATE_H
#define TEALEAF_SRC_KERNELS_AGGREGATE_H

#include "src/kernels/graph.h"

/* An edge is strong if its weight is at least STRONG_SHARE of the strongest edge at each end. That
 * is just below 1/2, the share that the arithmetic mean gives a face on a good conductor's surface.
 * An isolated node may join another along an edge of at least JOINING_SHARE. */
#define STRONG_SHARE 0.42F
#define JOINING_SHARE 0.5F

/* One thread handles a whole block, so its aggregates must stay few. Beyond CROWDED_NODES the
 * threshold falls as 1 / nodes, and beyond MOST_NODES_KEPT_APART nearly every edge is strong. */
enum { CROWDED_NODES = 1 << 8, MOST_NODES_KEPT_APART = 1 << 12 };
#define CROWDED_SHARE 0.22F

/* A node whose leak far outweighs its edges is pinned to the boundary's temperature. The smoother
 * alone solves for it, so it gets no aggregate: its slot is NO_SLOT and its `strongest` PINNED. */
enum { PINNING_LEAK = 8, NO_SLOT = (1 << (31 - AXES * OFFSET_BITS)) - 1 };
#define PINNED 3e38F

typedef struct {
  Triple shift;   /* 1 along an axis where bins merge */
  Triple unwraps; /* 1 along an axis that is left with one bin, and so wraps no longer */
  Frame frame;    /* of the coarse bins */
} Blocks;

/* The block that holds a bin, or a bin's periodic image. The last of an odd number of bins is a
 * block by itself. */
CELL_FUNCTION Triple block_of(const Bins *bins, Triple shift, Triple bin) {
  for (int axis = 0; axis < AXES; axis++) {
    const int period = bins->period.along[axis];
    const int padding = period & shift.along[axis] ? laps_to(bin.along[axis], period) : 0;
    bin.along[axis] = (bin.along[axis] + padding) >> shift.along[axis];
  }
  return bin;
}

CELL_FUNCTION int block_start(const Bins *bins, Triple shift, int axis, int block) {
  const int period = bins->period.along[axis];
  return block * (1 + shift.along[axis]) -
         (period & shift.along[axis] ? laps_to(block, period / 2 + 1) : 0);
}

/* A block's bins, and those within `margin` of it along the axes that merge. */
CELL_FUNCTION Box bins_in(const Bins *bins, Triple shift, Triple block, int margin) {
  Box box = bins->all;
  for (int axis = 0; axis < AXES; axis++) {
    const int more = margin * shift.along[axis];
    const int lo = block_start(bins, shift, axis, block.along[axis]) - more;
    const int hi = block_start(bins, shift, axis, block.along[axis] + 1) + more;
    box.lo[axis] = lo > box.lo[axis] ? lo : box.lo[axis];
    box.hi[axis] = hi < box.hi[axis] ? hi : box.hi[axis];
  }
  return box;
}

CELL_FUNCTION bool box_has(Box box, Triple bin) {
  return plane_holds(box, bin.along[X], bin.along[Y]) && layer_is_in(box, bin.along[Z]);
}

/* The share that makes an edge strong in this block. */
CELL_FUNCTION float strong_share_in(const Graph *g, Box block) {
  int nodes = 0;
  if (!g->bins.cell_axes)
    FOR_EACH_BIN(block, bin) nodes += g->counts[index_of(g->bins.frame, bin)];
  return nodes > MOST_NODES_KEPT_APART ? 1e-10F
         : nodes > CROWDED_NODES       ? CROWDED_SHARE * CROWDED_NODES / (float)nodes
                                       : STRONG_SHARE;
}

CELL_FUNCTION bool is_strong(float weight, float share, float one_end, float other_end) {
  return weight >= share * one_end && weight >= share * other_end;
}

#define find_strongest_TAKES(A, REAL)                                                              \
  GRAPH_TAKES(A) A(in, float, leak) A(value, int, has_leaks) A(out, float, strongest)
KERNEL(find_strongest, Cell cell) {
  const Graph graph = GRAPH, *g = &graph;
  FOR_EACH_NODE(g, triple_of(cell.i, cell.j, cell.k), node) {
    float most = 0, all = 0;
    FOR_EACH_EDGE(g, node, edge) {
      const float weight = weight_of(g, node.number, edge);
      most = weight > most ? weight : most;
      all += weight;
    }
    strongest[node.number] = has_leaks && leak[node.number] > PINNING_LEAK * all ? PINNED : most;
  }
  return no_sums();
}

/* A node with no strong edge in its block chooses its strongest neighbour to join. The neighbour
 * may be at most one bin away, and only along axes that merge, to keep coarse edges within
 * REACH. */
#define choose_neighbour_TAKES(A, REAL)                                                            \
  GRAPH_TAKES(A) A(value, Blocks, blocks) A(in, float, strongest) A(out, int, choices)
KERNEL(choose_neighbour, Cell cell) {
  const Graph graph = GRAPH, *g = &graph;
  const Triple here = triple_of(cell.i, cell.j, cell.k), shift = blocks.shift;
  const Box block = bins_in(&g->bins, shift, block_of(&g->bins, shift, here), 0);
  const Box near = {
      {cell.i - shift.along[X], cell.j - shift.along[Y], cell.k - shift.along[Z]},
      {cell.i + shift.along[X] + 1, cell.j + shift.along[Y] + 1, cell.k + shift.along[Z] + 1}};
  const float share = strong_share_in(g, block);
  FOR_EACH_NODE(g, here, node) {
    float best = 0;
    int choice = NO_LINK;
    bool is_alone = true;
    FOR_EACH_EDGE(g, node, edge) {
      const float weight = weight_of(g, node.number, edge);
      const int link = link_of(g, edge);
      const Triple there = bin_linked(here, link);
      if (box_has(block, there) && is_strong(weight, share, strongest[node.number],
                                             strongest[node_linked(g, here, link).number]))
        is_alone = false;
      if (weight > best && box_has(near, there) &&
          strongest[node_linked(g, here, link).number] < PINNED) {
        best = weight;
        choice = link;
      }
    }
    choices[node.number] =
        is_alone && best >= JOINING_SHARE * strongest[node.number] ? choice : NO_LINK;
  }
  return no_sums();
}

/* A node that chose no neighbour may be joined. So may one of two that chose each other. */
CELL_FUNCTION bool accepts_joiners(const Graph *g, READS(int) choices, Node node) {
  const int choice = choices[node.number];
  if (choice == NO_LINK)
    return true;
  const Node chosen = node_linked(g, node.bin, choice);
  const int answer = choices[chosen.number];
  return answer ==
             link_to(triple_between(chosen.bin, node.bin), node.number - first_node(g, node.bin)) &&
         choice < answer;
}

CELL_FUNCTION bool joins(const Graph *g, READS(int) choices, Node node) {
  return choices[node.number] != NO_LINK &&
         accepts_joiners(g, choices, node_linked(g, node.bin, choices[node.number]));
}

/* The find of union-find, with path halving. */
CELL_FUNCTION int root_of(WRITES(int) labels, int node) {
  while (labels[node] != node)
    node = labels[node] = labels[labels[node]];
  return node;
}

/* Where conduction is anisotropic, a bin comes to hold a row of nodes that lie side by side across
 * the strong direction. Once the edges between those are strong too, joining them all would coarsen
 * far too fast. So with `is_paired`, the edges between bins come first, and then each part may take
 * one partner by an edge within a bin. */
CELL_FUNCTION void connect_parts(const Graph *g, Box block, READS(float) strongest,
                                 WRITES(int) labels, WRITES(int) is_paired) {
  const float share = strong_share_in(g, block);
  const bool pairs = is_paired && share == STRONG_SHARE;
  FOR_EACH_BIN(block, bin) FOR_EACH_NODE(g, bin, node) labels[node.number] = node.number;
  for (int is_pairing = 0; is_pairing <= (int)pairs; is_pairing++)
    FOR_EACH_BIN(block, bin) FOR_EACH_NODE(g, bin, node) FOR_EACH_EDGE(g, node, edge) {
      const int link = link_of(g, edge);
      const Triple there = bin_linked(bin, link);
      if (!box_has(block, there) ||
          (pairs && is_pairing != (span_of(triple_between(bin, there)) == 0)))
        continue;
      const int other = node_linked(g, bin, link).number;
      if (other >= node.number || !is_strong(weight_of(g, node.number, edge), share,
                                             strongest[node.number], strongest[other]))
        continue;
      const int root = root_of(labels, other), own = root_of(labels, node.number);
      if (is_pairing && (own == root || is_paired[own] || is_paired[root]))
        continue;
      labels[own] = root;
      if (is_pairing)
        is_paired[root] = 1;
    }
  FOR_EACH_BIN(block, bin) FOR_EACH_NODE(g, bin, node) {
    const int root = root_of(labels, node.number);
    labels[node.number] = root;
  }
}

/* Visits blocks. Numbers each block's parts in order of appearance, and labels each node that joins
 * no other with a link from the block to its aggregate. Until the last loop, a label is either the
 * part's root (>= 0) or the link's bitwise complement (< 0). */
#define number_parts_TAKES(A, REAL)                                                                \
  GRAPH_TAKES(A)                                                                                   \
  A(value, Blocks, blocks)                                                                         \
  A(in, float, strongest)                                                                          \
  A(in, int, choices)                                                                              \
  A(out, int, labels) A(out, int, is_paired) A(out, int, coarse_counts) A(out, int, coarse_ends)
KERNEL(number_parts, Cell cell) {
  const Graph graph = GRAPH, *g = &graph;
  const Box block = bins_in(&g->bins, blocks.shift, triple_of(cell.i, cell.j, cell.k), 0);
  int count = 0;
  connect_parts(g, block, strongest, labels, is_paired);
  FOR_EACH_BIN(block, bin) FOR_EACH_NODE(g, bin, node) {
    const int root = labels[node.number];
    if (root < 0 || joins(g, choices, node))
      continue;
    if (labels[root] >= 0)
      labels[root] = ~link_to(triple_of(0, 0, 0), strongest[root] < PINNED ? count++ : NO_SLOT);
    labels[node.number] = labels[root];
  }
  FOR_EACH_BIN(block, bin)
  FOR_EACH_NODE(g, bin, node) labels[node.number] = ~labels[node.number];
  coarse_counts[index_in(blocks.frame, cell.i, cell.j, cell.k)] = count;
  coarse_ends[index_in(blocks.frame, cell.i, cell.j, cell.k)] = count;
  return no_sums();
}

/* Labels the nodes that join a neighbour. The neighbour joins none, so there is no race. */
#define join_parts_TAKES(A, REAL)                                                                  \
  GRAPH_TAKES(A) A(value, Blocks, blocks) A(in, int, choices) A(out, int, labels)
KERNEL(join_parts, Cell cell) {
  const Graph graph = GRAPH, *g = &graph;
  FOR_EACH_NODE(g, triple_of(cell.i, cell.j, cell.k), node) {
    if (!joins(g, choices, node))
      continue;
    const Node chosen = node_linked(g, node.bin, choices[node.number]);
    labels[node.number] = link_to(triple_between(block_of(&g->bins, blocks.shift, node.bin),
                                                 block_of(&g->bins, blocks.shift, chosen.bin)),
                                  slot_in(labels[chosen.number]));
  }
  return no_sums();
}

#endif
