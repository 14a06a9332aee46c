/* The kernel that paints a deck's states. physics/painting.c prepares its lists. */
#ifndef TEALEAF_SRC_KERNELS_PAINTING_H
#define TEALEAF_SRC_KERNELS_PAINTING_H

#include "src/kernels/arguments.h"

/* Where the cells lie. In 2D, both are 0 along z. */
typedef struct {
  double origin[AXES], width[AXES];
} Canvas;

/* A state: the cells that it covers, and what it gives them. */
typedef struct {
  Box cells;        /* it covers none outside these, and unless it is round, all of them */
  int anchor[AXES]; /* of any box, it covers the cell nearest to this, or else none */
  int is_round;
  double centre[AXES], radius;
  double density, temperature, conductivity, capacity, source;
} Brush;

/* From a point to the centre of a cell, along one axis. */
CELL_FUNCTION double squared_offset(double origin, double width, int cell, double point) {
  const double offset = origin + width * cell + 0.5 * width - point;
  return offset * offset;
}

CELL_FUNCTION bool brush_covers(GLOBAL const Brush *brush, Canvas canvas, int i, int j, int k) {
  if (!plane_holds(brush->cells, i, j) || !layer_is_in(brush->cells, k))
    return false;
  return !brush->is_round ||
         sqrt(squared_offset(canvas.origin[Z], canvas.width[Z], k, brush->centre[Z]) +
              squared_offset(canvas.origin[Y], canvas.width[Y], j, brush->centre[Y]) +
              squared_offset(canvas.origin[X], canvas.width[X], i, brush->centre[X])) <=
             brush->radius;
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
  A(out, double, conductivity)                                                                     \
  A(out, double, capacity)                                                                         \
  A(out, double, source) A(value, Canvas, canvas) A(value, Patchwork, patches)
KERNEL(paint_states, Cell cell) {
  int n = starts[index_in(patches.frame, cell.i >> patches.shift[X], cell.j >> patches.shift[Y],
                          cell.k >> patches.shift[Z])];
  while (lists[n] >= 0 && !brush_covers(brushes + lists[n], canvas, cell.i, cell.j, cell.k))
    n++;
  GLOBAL const Brush *brush = brushes + (lists[n] >= 0 ? lists[n] : -1 - lists[n]);
  if (density)
    density[cell.at] = brush->density;
  if (temperature)
    temperature[cell.at] = brush->temperature;
  if (conductivity)
    conductivity[cell.at] = brush->conductivity;
  if (capacity)
    capacity[cell.at] = brush->capacity;
  if (source)
    source[cell.at] = brush->source;
  return no_sums();
}

#endif
