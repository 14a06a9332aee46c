/* The Chebyshev recurrence, which is PPCG's inner step too:
 *   d = a d + b z;   x += d;   z -= M^-1 A d
 * z is the preconditioned residual. Carried by recurrence, it falls below the rounding error of x.
 */
#ifndef TEALEAF_SRC_KERNELS_POLYNOMIAL_H
#define TEALEAF_SRC_KERNELS_POLYNOMIAL_H

#include "src/kernels/preconditioners.h"

/* A halo costs far more in 3D, where a tuned kernel fuses fewer. */
enum { MOST_FUSED_STEPS = 8, MOST_FUSED_STEPS_3D = 3 };

typedef struct {
  double a, b;
} Recurrence;

/* A portable kernel takes the first, and a fused one all `count`. */
typedef struct {
  Recurrence of[MOST_FUSED_STEPS];
  int count;
} Steps;

CELL_FUNCTION Star chebyshev_direction(Cell cell, Recurrence step, READS(double) z,
                                       READS(double) d) {
  return star_combined(step.a, star_of(cell, d), step.b, star_of(cell, z));
}

#define cheby_step_TAKES(A, REAL)                                                                  \
  OPERATOR_TAKES(A)                                                                                \
  A(in, double, z)                                                                                 \
  A(in, double, d)                                                                                 \
  A(out, double, next_z) A(out, double, next_d) A(out, double, x) A(value, Steps, steps)
KERNEL(cheby_step, Cell cell) {
  const Faces f = faces_of(cell, OPERATOR);
  const Star direction = chebyshev_direction(cell, steps.of[0], z, d);
  const double product = applied(f, direction);
  x[cell.at] += direction.centre;
  next_z[cell.at] = z[cell.at] - (cell.variant & SCALED ? product / diagonal(f) : product);
  next_d[cell.at] = direction.centre;
  return no_sums();
}

/* Exists only as a tuned kernel: all `count` steps in one pass. */
#define cheby_steps_TAKES cheby_step_TAKES

/* A step with jac_block. */
#define cheby_block_step_TAKES cheby_step_TAKES
KERNEL(cheby_block_step, Cell block) {
  const Cell first = first_of_block(block);
  const Block faces = block_from(first, OPERATOR);
  Column direction, product;
  UNROLLED
  for (int n = 0; n < BLOCK_ROWS; n++) {
    const Star star = chebyshev_direction(moved(first, Y, n), steps.of[0], z, d);
    direction.row[n] = star.centre;
    product.row[n] = applied(faces.row[n], star);
  }
  const Column change = block_solved(faces, rows_within(first, product));
  UNROLLED
  for (int n = 0; n < BLOCK_ROWS; n++) {
    const Index at = moved(first, Y, n).at;
    x[at] += direction.row[n];
    next_z[at] = z[at] - change.row[n];
    next_d[at] = direction.row[n];
  }
  return no_sums();
}

/* The last step needs no operator. Sum: r.x. */
#define ppcg_end_TAKES(A, REAL)                                                                    \
  A(in, double, r) A(in, double, z) A(in, double, d) A(out, double, x) A(value, Recurrence, step)
KERNEL(ppcg_end, Cell cell) {
  Index at = cell.at;
  x[at] += step.a * d[at] + step.b * z[at];
  return sums_of(r[at] * x[at], 0, 0);
}

/* Sums: r.r and r.z, where r = M z. */
#define residual_norms_TAKES(A, REAL) OPERATOR_TAKES(A) A(in, double, z)
KERNEL(residual_norms, Cell cell) {
  double r = cell.variant & SCALED ? diagonal(faces_of(cell, OPERATOR)) * z[cell.at] : z[cell.at];
  return sums_of(r * r, r * z[cell.at], 0);
}

#define block_residual_norms_TAKES residual_norms_TAKES
KERNEL(block_residual_norms, Cell block) {
  const Cell first = first_of_block(block);
  const Column given = column_from(first, z), r = block_applied(block_from(first, OPERATOR), given);
  return sums_of(column_dot(r, r), column_dot(r, given), 0);
}

#endif
