/* The three kernels of the original conjugate gradients, which solvers/cg.c calls. */
#ifndef TEALEAF_SRC_KERNELS_CG_H
#define TEALEAF_SRC_KERNELS_CG_H

#include "src/kernels/operator.h"

/* w = A p, from stored faces. Sum: p.w. */
#define cg_calc_w_TAKES(A, REAL) OPERATOR_TAKES(A) A(in, double, p) A(out, double, w)
KERNEL(cg_calc_w, Cell cell) {
  const double product = applied(stored_faces_of(cell, OPERATOR), star_of(cell, p));
  w[cell.at] = product;
  return sums_of(p[cell.at] * product, 0, 0);
}

/* u += alpha p, and r -= alpha w. Sum: r.r. */
#define cg_calc_ur_TAKES(A, REAL)                                                                  \
  A(value, double, alpha) A(in, double, p) A(in, double, w) A(out, double, u) A(out, double, r)
KERNEL(cg_calc_ur, Cell cell) {
  const double residual = FMA(-alpha, w[cell.at], r[cell.at]);
  u[cell.at] = FMA(alpha, p[cell.at], u[cell.at]);
  r[cell.at] = residual;
  return sums_of(residual * residual, 0, 0);
}

/* p = z + beta p. */
#define cg_calc_p_TAKES(A, REAL) A(value, double, beta) A(in, double, z) A(out, double, p)
KERNEL(cg_calc_p, Cell cell) {
  p[cell.at] = FMA(beta, p[cell.at], z[cell.at]);
  return no_sums();
}

#endif
