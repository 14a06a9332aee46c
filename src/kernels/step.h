/* Kernels that set a step up, check it and sum it, and Jacobi's. */
#ifndef TEALEAF_SRC_KERNELS_STEP_H
#define TEALEAF_SRC_KERNELS_STEP_H

#include "src/kernels/operator.h"

/* Visits cells just outside the domain; (di, dj) points inside. */
CELL_FUNCTION Sums close_boundary(CELL_ARGUMENTS, WRITES(double) c) {
  c[cell_index(CELL)] = -c[cell_index(p, s, i + p->di, j + p->dj)];
  return no_sums();
}

/* Keeps u as u0, and finds r = u0 - A u. Sum: r.r. */
CELL_FUNCTION Sums start_step(CELL_ARGUMENTS, READS(double) c, READS(double) u, WRITES(double) u0,
                              WRITES(double) r) {
  Index k = cell_index(CELL);
  double residual = -outflow(faces_at(p, c, k), star_at(p, u, k));
  u0[k] = u[k];
  r[k] = residual;
  return sums_of(residual * residual, 0, 0);
}

CELL_FUNCTION double residual_at(const Parameters *p, Faces f, READS(double) u, READS(double) u0,
                                 Index k) {
  return (u0[k] - u[k]) - outflow(f, star_at(p, u, k));
}

/* r = u0 - A u. Sum: r.r. */
CELL_FUNCTION Sums true_residual(CELL_ARGUMENTS, READS(double) c, READS(double) u, READS(double) u0,
                                 WRITES(double) r) {
  Index k = cell_index(CELL);
  double residual = residual_at(p, faces_at(p, c, k), u, u0, k);
  r[k] = residual;
  return sums_of(residual * residual, 0, 0);
}

/* Sum: abs(change in u). */
CELL_FUNCTION Sums jacobi(CELL_ARGUMENTS, READS(double) c, READS(double) u, READS(double) u0,
                          WRITES(double) next_u) {
  Index k = cell_index(CELL);
  Faces f = faces_at(p, c, k);
  double next = u[k] + residual_at(p, f, u, u0, k) / diagonal(f);
  next_u[k] = next;
  return sums_of(fabs(next - u[k]), 0, 0);
}

/* Sums: density, u, and their product. */
CELL_FUNCTION Sums summary(CELL_ARGUMENTS, bool reciprocal, READS(double) c, READS(double) u) {
  Index k = cell_index(CELL);
  double density = reciprocal ? 1 / c[k] : c[k];
  return sums_of(density, u[k], density * u[k]);
}

/* v = a[0] v + b[0] */
CELL_FUNCTION Sums rescale(CELL_ARGUMENTS, WRITES(double) v) {
  Index k = cell_index(CELL);
  v[k] = p->a[0] * v[k] + p->b[0];
  return no_sums();
}

#endif
