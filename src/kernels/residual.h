/* Kernels that apply A, find the residual, measure it, and take Jacobi's step by it. */
#ifndef TEALEAF_SRC_KERNELS_RESIDUAL_H
#define TEALEAF_SRC_KERNELS_RESIDUAL_H

#include "src/kernels/operator.h"

CELL_FUNCTION double residual_at(Cell cell, Faces f, READS(double) x, READS(double) b) {
  return (b[cell.at] - f.mass * x[cell.at]) - outflow(f, star_of(cell, x));
}

/* r = b - A x. Sum: r.r. */
#define true_residual_TAKES(A, REAL)                                                               \
  OPERATOR_TAKES(A) A(in, double, x) A(in, double, b) A(out, double, r)
KERNEL(true_residual, Cell cell) {
  double residual = residual_at(cell, faces_of(cell, OPERATOR), x, b);
  r[cell.at] = residual;
  return sums_of(residual * residual, 0, 0);
}

/* y = A x */
#define apply_operator_TAKES(A, REAL) OPERATOR_TAKES(A) A(in, double, x) A(out, double, y)
KERNEL(apply_operator, Cell cell) {
  y[cell.at] = applied(faces_of(cell, OPERATOR), star_of(cell, x));
  return no_sums();
}

/* Sums: r, in which the faces cancel; the mass; and that times x. */
#define imbalance_TAKES(A, REAL) A(in, double, mass) A(in, double, x) A(in, double, b)
KERNEL(imbalance, Cell cell) {
  const double own = cell.variant & STORED ? mass[cell.at] : 1;
  return sums_of(b[cell.at] - own * x[cell.at], own, own * x[cell.at]);
}

/* next_x = x + (b - A x) / diagonal. Sum: abs(change in x). */
#define jacobi_TAKES(A, REAL)                                                                      \
  OPERATOR_TAKES(A) A(in, double, x) A(in, double, b) A(out, double, next_x)
KERNEL(jacobi, Cell cell) {
  Index at = cell.at;
  Faces f = faces_of(cell, OPERATOR);
  double next = x[at] + residual_at(cell, f, x, b) / diagonal(f);
  next_x[at] = next;
  return sums_of(fabs(next - x[at]), 0, 0);
}

/* Sums: v.v, and abs(v). */
#define norms_TAKES(A, REAL) A(in, double, v)
KERNEL(norms, Cell cell) { return sums_of(v[cell.at] * v[cell.at], fabs(v[cell.at]), 0); }

#endif
