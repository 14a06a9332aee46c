/* The kernels that know of heat: those that set the operator up, and sum the fields. */
#ifndef TEALEAF_SRC_KERNELS_CONDUCTION_H
#define TEALEAF_SRC_KERNELS_CONDUCTION_H

#include "src/kernels/arguments.h"

#define CLOSE_BOUNDARY_TAKES(A, REAL) A(out, double, c) A(value, Index, inwards)
#define SUMMARY_TAKES(A, REAL) A(in, double, c) A(in, double, u)

/* Visits cells just outside the domain. */
KERNEL(close_boundary, CLOSE_BOUNDARY_TAKES) {
  c[HERE] = -c[HERE + inwards];
  return no_sums();
}

/* Sums: density, u, and their product. */
KERNEL(summary, SUMMARY_TAKES) {
  double density = variant & RECIPROCAL ? 1 / c[HERE] : c[HERE];
  return sums_of(density, u[HERE], density * u[HERE]);
}

#endif
