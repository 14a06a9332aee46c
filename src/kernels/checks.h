/* Kernels for the error bound. */
#ifndef TEALEAF_SRC_KERNELS_CHECKS_H
#define TEALEAF_SRC_KERNELS_CHECKS_H

#include "src/kernels/operator.h"

/* Models only add, so a maximum is stored for each short column, and the host takes it from there.
 */
enum { COLUMN_ROWS = 64 };

/* Visits the columns of coarse_box: j counts groups of COLUMN_ROWS rows. Values up to a[0] are left
 * out. With `scaled`, the rest are multiplied by A's diagonal. */
CELL_FUNCTION Sums column_maximum(CELL_ARGUMENTS, bool scaled, READS(double) c, READS(double) v,
                                  WRITES(double) maxima) {
  int first = p->coarse_box.y0 + j * COLUMN_ROWS;
  double most = 0;
  for (int row = first; row < first + COLUMN_ROWS && row < p->coarse_box.y1; row++) {
    Index k = cell_index(p, s, i, row);
    double size = fabs(v[k]) > p->a[0] ? fabs(v[k]) : 0;
    size = scaled ? size * diagonal(faces_at(p, c, k)) : size;
    most = size > most ? size : most;
  }
  maxima[index_in(p->coarse_frame, i, j)] = most;
  return no_sums();
}

/* A Jacobi step of weight a[0] and momentum b[0], on the scaled residual z itself. The new z
 * replaces the one before the present. */
CELL_FUNCTION Sums smooth_residual(CELL_ARGUMENTS, READS(double) c, READS(double) z,
                                   WRITES(double) other_z) {
  Index k = cell_index(CELL);
  Faces f = faces_at(p, c, k);
  other_z[k] =
      z[k] + p->b[0] * (z[k] - other_z[k]) - p->a[0] * applied(f, star_at(p, z, k)) / diagonal(f);
  return no_sums();
}

#endif
