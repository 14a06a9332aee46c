/* The Chebyshev recurrence, which is PPCG's inner step too:
 *   d = a d + b z;   x += d;   z -= M^-1 A d
 * z is the preconditioned residual. Carried by recurrence, it falls below the rounding error of u.
 */
#ifndef TEALEAF_SRC_KERNELS_POLYNOMIAL_H
#define TEALEAF_SRC_KERNELS_POLYNOMIAL_H

#include "src/kernels/operator.h"

CELL_FUNCTION Star polynomial_direction(const Parameters *p, READS(double) z, READS(double) d,
                                        Index k) {
  return star_combined(p->a[0], star_at(p, d, k), p->b[0], star_at(p, z, k));
}

CELL_FUNCTION Sums polynomial_step(CELL_ARGUMENTS, bool scaled, READS(double) c, READS(double) z,
                                   READS(double) d, WRITES(double) next_z, WRITES(double) next_d,
                                   WRITES(double) x) {
  Index k = cell_index(CELL);
  Faces f = faces_at(p, c, k);
  Star direction = polynomial_direction(p, z, d, k);
  double image = applied(f, direction);
  x[k] += direction.centre;
  next_z[k] = z[k] - (scaled ? image / diagonal(f) : image);
  next_d[k] = direction.centre;
  return no_sums();
}

CELL_FUNCTION Sums polynomial_block_step(CELL_ARGUMENTS, READS(double) c, READS(double) z,
                                         READS(double) d, WRITES(double) next_z,
                                         WRITES(double) next_d, WRITES(double) x) {
  Index first = cell_index(p, s, i, j * BLOCK_ROWS);
  Block block = block_at(p, c, first);
  Column direction, image;
  for (int n = 0; n < BLOCK_ROWS; n++) {
    Star star = polynomial_direction(p, z, d, first + n * p->frame.pitch);
    direction.row[n] = star.centre;
    image.row[n] = applied(block.row[n], star);
  }
  Column change = block_solved(block, image);
  for (int n = 0; n < BLOCK_ROWS; n++) {
    Index k = first + n * p->frame.pitch;
    x[k] += direction.row[n];
    next_z[k] = z[k] - change.row[n];
    next_d[k] = direction.row[n];
  }
  return no_sums();
}

/* The last step needs no operator. Sum: r.x. */
CELL_FUNCTION Sums polynomial_end(CELL_ARGUMENTS, READS(double) r, READS(double) z, READS(double) d,
                                  WRITES(double) x) {
  Index k = cell_index(CELL);
  x[k] += p->a[0] * d[k] + p->b[0] * z[k];
  return sums_of(r[k] * x[k], 0, 0);
}

/* Sums: r.r and r.z, where r = M z. */
CELL_FUNCTION Sums residual_norms(CELL_ARGUMENTS, bool scaled, READS(double) c, READS(double) z) {
  Index k = cell_index(CELL);
  double r = scaled ? diagonal(faces_at(p, c, k)) * z[k] : z[k];
  return sums_of(r * r, r * z[k], 0);
}

CELL_FUNCTION Sums block_residual_norms(CELL_ARGUMENTS, READS(double) c, READS(double) z) {
  Index k = cell_index(p, s, i, j * BLOCK_ROWS);
  Column given = column_at(p, z, k), r = block_applied(block_at(p, c, k), given);
  return sums_of(column_dot(r, r), column_dot(r, given), 0);
}

#endif
