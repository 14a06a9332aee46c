/* The kernel that paints a deck's states. physics/painting.c prepares its lists. */
#ifndef TEALEAF_SRC_KERNELS_PAINTING_H
#define TEALEAF_SRC_KERNELS_PAINTING_H

#include "src/kernels/arguments.h"

/* Where the cells lie along an axis. In 2D, all of it is 0 along z. */
typedef struct {
  double origin, width;
  GLOBAL const double *edges; /* NULL unless the cells are graded */
} Ruler;

typedef struct {
  Ruler along[AXES];
} Canvas;

/* A kernel's arguments may hold no pointer, so the edges come apart from this. */
typedef struct {
  double origin[AXES], width[AXES];
} Spacing;

/* A state: the cells that it covers, and what it gives them. */
typedef struct {
  Box cells;        /* it covers none outside these, and unless it is round, all of them */
  int anchor[AXES]; /* of any box, it covers the cell nearest to this, or else none */
  int is_round;
  double centre[AXES], radius;
  double density, temperature;
} Brush;

/* The point that is `share` of the way across a cell. */
CELL_FUNCTION double point_in(Ruler ruler, int cell, double share) {
  return ruler.edges ? ruler.edges[cell] + share * (ruler.edges[cell + 1] - ruler.edges[cell])
                     : ruler.origin + ruler.width * cell + share * ruler.width;
}

/* From a point to the centre of a cell, along one axis. */
CELL_FUNCTION double squared_offset(Ruler ruler, int cell, double point) {
  const double offset = point_in(ruler, cell, 0.5) - point;
  return offset * offset;
}

CELL_FUNCTION bool brush_covers(GLOBAL const Brush *brush, Canvas canvas, int i, int j, int k) {
  if (!plane_holds(brush->cells, i, j) || !layer_is_in(brush->cells, k))
    return false;
  return !brush->is_round ||
         sqrt(squared_offset(canvas.along[Z], k, brush->centre[Z]) +
              squared_offset(canvas.along[Y], j, brush->centre[Y]) +
              squared_offset(canvas.along[X], i, brush->centre[X])) <= brush->radius;
}

/* Cell (i, j, k) lies in the patch (i >> shift[X], j >> shift[Y], k >> shift[Z]). */
typedef struct {
  Frame frame;
  int shift[AXES];
} Patchwork;

/* Each patch of cells has a list of the states that show in it, from the top down. The last covers
 * the whole patch, and is stored as -1 - its number. A field that is NULL is not painted. */
#define paint_states_TAKES(A, REAL)                                                                \
  A(in, Brush, brushes)                                                                            \
  A(in, int, starts)                                                                               \
  A(in, int, lists)                                                                                \
  A(out, double, density)                                                                          \
  A(out, double, temperature)                                                                      \
  A(out, double, labels)                                                                           \
  A(in, double, x_edges)                                                                           \
  A(in, double, y_edges)                                                                           \
  A(in, double, z_edges) A(value, Spacing, spacing) A(value, Patchwork, patches)
KERNEL(paint_states, Cell cell) {
  const Canvas canvas = {{{spacing.origin[X], spacing.width[X], x_edges},
                          {spacing.origin[Y], spacing.width[Y], y_edges},
                          {spacing.origin[Z], spacing.width[Z], z_edges}}};
  int n = starts[index_in(patches.frame, cell.i >> patches.shift[X], cell.j >> patches.shift[Y],
                          cell.k >> patches.shift[Z])];
  while (lists[n] >= 0 && !brush_covers(brushes + lists[n], canvas, cell.i, cell.j, cell.k))
    n++;
  const int label = lists[n] >= 0 ? lists[n] : -1 - lists[n];
  if (density)
    density[cell.at] = brushes[label].density;
  if (temperature)
    temperature[cell.at] = brushes[label].temperature;
  if (labels)
    labels[cell.at] = label;
  return no_sums();
}

#endif
