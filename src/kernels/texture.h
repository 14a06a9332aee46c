/* Measures how finely divided the good conductors are, for multigrid's choice of levels. */
#ifndef TEALEAF_SRC_KERNELS_TEXTURE_H
#define TEALEAF_SRC_KERNELS_TEXTURE_H

#include "src/kernels/arguments.h"

/* A cell's term in the 2D Euler characteristic (pieces minus holes) of the region c > threshold. */
CELL_FUNCTION int pieces_less_holes(READS(double) c, Index at, Index up, double threshold) {
  const int east = c[at + 1] > threshold, north = c[at + up] > threshold;
  return (c[at] > threshold) * (1 - east - north + (east & north & (c[at + up + 1] > threshold)));
}

/* The same in 2D or 3D. In 3D, subtract the term of the region shared with the next plane. */
CELL_FUNCTION int euler_share(READS(double) c, Index at, Index up, Index plane, double threshold) {
#define BOTH(at) ((c[at] > threshold) & (c[(at) + plane] > threshold))
  const int east = BOTH(at + 1), north = BOTH(at + up);
  const int shared = BOTH(at) * (1 - east - north + (east & north & BOTH(at + up + 1)));
#undef BOTH
  return pieces_less_holes(c, at, up, threshold) - (plane != 0) * shared;
}

CELL_FUNCTION int crosses(double here, double next, double lower, double upper) {
  return (next > 0) & (((here > lower) != (next > lower)) | ((here > upper) != (next > upper)));
}

/* Sums: the Euler characteristic at each threshold, and the number of faces across which c passes
 * either one. `plane` is 0 in 2D. */
#define measure_texture_TAKES(A, REAL)                                                             \
  A(in, double, c) A(value, double, lower) A(value, double, upper) A(value, Index, plane)
KERNEL(measure_texture, Cell cell) {
  const Index at = cell.at, up = cell.frame.pitch;
  return sums_of(euler_share(c, at, up, plane, lower), euler_share(c, at, up, plane, upper),
                 crosses(c[at], c[at + 1], lower, upper) +
                     crosses(c[at], c[at + up], lower, upper) +
                     crosses(c[at], c[at + plane], lower, upper));
}

#endif
