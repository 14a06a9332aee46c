/* Kernels that find the residual, measure it, and take Jacobi's step by it. */
#ifndef TEALEAF_SRC_KERNELS_RESIDUAL_H
#define TEALEAF_SRC_KERNELS_RESIDUAL_H

#include "src/kernels/operator.h"

/* Models only add, so a maximum is stored for each short column, and the host takes it from there.
 */
enum { COLUMN_ROWS = 64 };

/* clang-format off */
#define RESIDUAL_TAKES(A, REAL) OPERATOR_TAKES(A) A(in, double, x) A(in, double, b) A(out, double, r)
#define JACOBI_TAKES(A, REAL) OPERATOR_TAKES(A) \
  A(in, double, x) A(in, double, b) A(out, double, next_x)
#define IMBALANCE_TAKES(A, REAL) A(in, double, mass) A(in, double, x) A(in, double, b)
#define MAXIMUM_TAKES(A, REAL) OPERATOR_TAKES(A) \
  A(in, double, v) A(in, double, capacity) A(value, Box, cells) A(value, double, ignored) \
  A(out, double, maxima) A(value, Frame, maxima_frame)
#define EXTREMES_TAKES(A, REAL) A(in, double, v) A(value, Box, cells) \
  A(out, double, maxima) A(value, Frame, maxima_frame) A(value, Index, columns)
#define NORMS_TAKES(A, REAL) A(in, double, v)
/* clang-format on */

CELL_FUNCTION double residual_at(const Parameters *p, Faces f, READS(double) x, READS(double) b,
                                 Index at) {
  return (b[at] - f.mass * x[at]) - outflow(f, star_at(p, f.variant, x, at));
}

/* r = b - A x. Sum: r.r. */
KERNEL(true_residual, RESIDUAL_TAKES) {
  double residual = residual_at(p, FACES(HERE), x, b, HERE);
  r[HERE] = residual;
  return sums_of(residual * residual, 0, 0);
}

/* Sums: r, in which the faces cancel, and the mass. */
KERNEL(imbalance, IMBALANCE_TAKES) {
  const double own = variant & STORED ? mass[HERE] : 1;
  return sums_of(b[HERE] - own * x[HERE], own, 0);
}

/* Sum: abs(change in x). */
KERNEL(jacobi, JACOBI_TAKES) {
  Index at = HERE;
  Faces f = FACES(at);
  double next = x[at] + residual_at(p, f, x, b, at) / diagonal(f);
  next_x[at] = next;
  return sums_of(fabs(next - x[at]), 0, 0);
}

/* Sums: v.v, and abs(v). */
KERNEL(norms, NORMS_TAKES) { return sums_of(v[HERE] * v[HERE], fabs(v[HERE]), 0); }

/* Visits the columns of `cells`: j counts groups of COLUMN_ROWS rows. It stores each column's
 * largest v, and after all the `columns`, its largest -v. */
KERNEL(column_extremes, EXTREMES_TAKES) {
  int first = cells.lo[Y] + j * COLUMN_ROWS;
  double most = v[index_in(p->frame, i, first, k)], least = most;
  for (int row = first + 1; row < first + COLUMN_ROWS && row < cells.hi[Y]; row++) {
    double value = v[index_in(p->frame, i, row, k)];
    most = value > most ? value : most;
    least = value < least ? value : least;
  }
  maxima[index_in(maxima_frame, i, j, k)] = most;
  maxima[index_in(maxima_frame, i, j, k) + columns] = -least;
  return no_sums();
}

/* Likewise for the largest abs(v) over the capacity. Sizes up to `ignored` times A's diagonal are
 * left out. */
KERNEL(column_maximum, MAXIMUM_TAKES) {
  int first = cells.lo[Y] + j * COLUMN_ROWS;
  double most = 0;
  for (int row = first; row < first + COLUMN_ROWS && row < cells.hi[Y]; row++) {
    Index at = index_in(p->frame, i, row, k);
    double size = fabs(v[at]), least = ignored * diagonal(FACES(at));
    size = size <= least ? 0 : variant & STORED ? size / capacity[at] : size;
    most = size > most ? size : most;
  }
  maxima[index_in(maxima_frame, i, j, k)] = most;
  return no_sums();
}

#endif
