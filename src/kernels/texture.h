/* Measures how finely divided the good conductors are, for multigrid's choice of levels. */
#ifndef TEALEAF_SRC_KERNELS_TEXTURE_H
#define TEALEAF_SRC_KERNELS_TEXTURE_H

#include "src/kernels/operator.h"

/* Outside the mesh, c is not positive. */
CELL_FUNCTION int crosses(double here, double next, double threshold) {
  return (next > 0) & ((here > threshold) != (next > threshold));
}

CELL_FUNCTION int upper_faces_crossing(Star c, double threshold) {
  return crosses(c.centre, c.east, threshold) + crosses(c.centre, c.north, threshold) +
         crosses(c.centre, c.above, threshold);
}

/* Sums: the faces across which c passes `least` times the factor, its square, and its cube. */
#define measure_texture_TAKES(A, REAL)                                                             \
  A(in, double, c) A(value, double, least) A(value, double, factor)
KERNEL(measure_texture, Cell cell) {
  const Star near = star_of(cell, c);
  const double low = least * factor, middle = low * factor, high = middle * factor;
  return sums_of(upper_faces_crossing(near, low), upper_faces_crossing(near, middle),
                 upper_faces_crossing(near, high));
}

#endif
