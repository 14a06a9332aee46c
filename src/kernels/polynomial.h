/* The Chebyshev recurrence, which is PPCG's inner step too:
 *   d = a d + b z;   x += d;   z -= M^-1 A d
 * z is the preconditioned residual. Carried by recurrence, it falls below the rounding error of x.
 */
#ifndef TEALEAF_SRC_KERNELS_POLYNOMIAL_H
#define TEALEAF_SRC_KERNELS_POLYNOMIAL_H

#include "src/kernels/operator.h"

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

/* clang-format off */
#define POLYNOMIAL_TAKES(A, REAL) OPERATOR_TAKES(A) \
  A(in, double, z) A(in, double, d) A(out, double, next_z) A(out, double, next_d) A(out, double, x) \
  A(value, Steps, steps)
#define POLYNOMIAL_END_TAKES(A, REAL) \
  A(in, double, r) A(in, double, z) A(in, double, d) A(out, double, x) A(value, Recurrence, step)
#define RESIDUAL_NORMS_TAKES(A, REAL) OPERATOR_TAKES(A) A(in, double, z)
/* clang-format on */

CELL_FUNCTION Star polynomial_direction(const Parameters *p, int variant, Recurrence step,
                                        READS(double) z, READS(double) d, Index at) {
  return star_combined(step.a, STAR(d, at), step.b, STAR(z, at));
}

KERNEL(polynomial_step, POLYNOMIAL_TAKES) {
  Index at = HERE;
  Faces f = FACES(at);
  Star direction = polynomial_direction(p, variant, steps.of[0], z, d, at);
  double image = applied(f, direction);
  x[at] += direction.centre;
  next_z[at] = z[at] - (variant & SCALED ? image / diagonal(f) : image);
  next_d[at] = direction.centre;
  return no_sums();
}

KERNEL(polynomial_block_step, POLYNOMIAL_TAKES) {
  Block block = block_at(OPERATOR, j, BLOCK_HERE);
  Column direction, image;
  UNROLLED
  for (int n = 0; n < BLOCK_ROWS; n++) {
    Star star =
        polynomial_direction(p, variant, steps.of[0], z, d, BLOCK_HERE + n * p->frame.pitch);
    direction.row[n] = star.centre;
    image.row[n] = applied(block.row[n], star);
  }
  Column change = block_solved(block, rows_within(p, j, image));
  UNROLLED
  for (int n = 0; n < BLOCK_ROWS; n++) {
    Index at = BLOCK_HERE + n * p->frame.pitch;
    x[at] += direction.row[n];
    next_z[at] = z[at] - change.row[n];
    next_d[at] = direction.row[n];
  }
  return no_sums();
}

/* The last step needs no operator. Sum: r.x. */
KERNEL(polynomial_end, POLYNOMIAL_END_TAKES) {
  Index at = HERE;
  x[at] += step.a * d[at] + step.b * z[at];
  return sums_of(r[at] * x[at], 0, 0);
}

/* Sums: r.r and r.z, where r = M z. */
KERNEL(residual_norms, RESIDUAL_NORMS_TAKES) {
  double r = variant & SCALED ? diagonal(FACES(HERE)) * z[HERE] : z[HERE];
  return sums_of(r * r, r * z[HERE], 0);
}

KERNEL(block_residual_norms, RESIDUAL_NORMS_TAKES) {
  Column given = column_at(p, z, j, BLOCK_HERE);
  Column r = block_applied(block_at(OPERATOR, j, BLOCK_HERE), given);
  return sums_of(column_dot(r, r), column_dot(r, given), 0);
}

#endif
