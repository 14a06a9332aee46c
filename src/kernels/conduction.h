/* The kernels that know of heat: those that set the operator and a step up, and sum the fields. */
#ifndef TEALEAF_SRC_KERNELS_CONDUCTION_H
#define TEALEAF_SRC_KERNELS_CONDUCTION_H

#include "src/kernels/operator.h"

/* What lies between a cell's centre and the temperature beyond an open side. */
typedef struct {
  double weight; /* the operator's, along the side's axis */
  double film;   /* its resistance; 0 for a side that is held */
} Leak;

/* Visits cells just outside the domain, and gives the face between a conductance of 0. */
#define close_boundary_TAKES(A, REAL) A(out, double, c) A(value, Index, inwards)
KERNEL(close_boundary, Cell cell) {
  c[cell.at] = -c[cell.at + inwards];
  return no_sums();
}

#define store_faces_TAKES(A, REAL)                                                                 \
  A(in, double, c)                                                                                 \
  A(out, double, faces) A(value, Index, stride) A(value, double, weight) A(value, int, is_harmonic)
KERNEL(store_faces, Cell cell) {
  const double own = c[cell.at], next = c[cell.at + stride];
  faces[cell.at] = weight * (is_harmonic ? 4 / (1 / own + 1 / next) : own + next);
  return no_sums();
}

/* Half a cell, in series with the film. */
CELL_FUNCTION double conductance(Leak leak, double c) {
  return 1 / (1 / (4 * leak.weight * c) + leak.film);
}

/* Visits the cells along a side. Sum: what enters them. */
#define heat_flow_TAKES(A, REAL)                                                                   \
  A(in, double, c)                                                                                 \
  A(in, double, u) A(value, Leak, leak) A(value, double, outside) A(value, double, share_of_u)
KERNEL(heat_flow, Cell cell) {
  return sums_of(conductance(leak, c[cell.at]) * (outside - share_of_u * u[cell.at]), 0, 0);
}

/* Visits the cells along a side, and adds what enters them to r. */
#define add_inflow_TAKES(A, REAL)                                                                  \
  A(in, double, c) A(in, double, u) A(out, double, r) A(value, Leak, leak) A(value, double, outside)
KERNEL(add_inflow, Cell cell) {
  r[cell.at] += conductance(leak, c[cell.at]) * (outside - u[cell.at]);
  return no_sums();
}

/* A step's residual, but for what the sides give. Temperatures appear only in differences, so it
 * keeps the digits that b - A u loses when they lie close together. */
#define unbalanced_heat_TAKES(A, REAL)                                                             \
  OPERATOR_TAKES(A)                                                                                \
  A(in, double, u)                                                                                 \
  A(in, double, previous)                                                                          \
  A(in, double, capacity)                                                                          \
  A(in, double, source)                                                                            \
  A(out, double, r) A(value, double, share_of_u) A(value, double, share_of_source)
KERNEL(unbalanced_heat, Cell cell) {
  const double given_up = share_of_u * capacity[cell.at] * (previous[cell.at] - u[cell.at]);
  r[cell.at] = given_up + share_of_source * source[cell.at] -
               outflow(faces_of(cell, OPERATOR), star_of(cell, u));
  return no_sums();
}

/* The right-hand side, but for what the sides give. */
#define start_step_TAKES(A, REAL)                                                                  \
  A(in, double, u)                                                                                 \
  A(in, double, capacity)                                                                          \
  A(in, double, source)                                                                            \
  A(out, double, b) A(value, double, share_of_u) A(value, double, share_of_source)
KERNEL(start_step, Cell cell) {
  b[cell.at] = cell.variant & STORED
                   ? share_of_u * capacity[cell.at] * u[cell.at] + share_of_source * source[cell.at]
                   : u[cell.at];
  return no_sums();
}

/* `c` is the density, or its RECIPROCAL. Sums: density, capacity * u, and density * u. */
#define summary_TAKES(A, REAL) A(in, double, c) A(in, double, capacity) A(in, double, u)
KERNEL(summary, Cell cell) {
  double density = cell.variant & RECIPROCAL ? 1 / c[cell.at] : c[cell.at];
  return sums_of(density, cell.variant & STORED ? capacity[cell.at] * u[cell.at] : u[cell.at],
                 density * u[cell.at]);
}

/* Sums: the capacity; that times the square of u's distance from `centre`; and that times the
 * distance itself. */
#define spread_TAKES(A, REAL) A(in, double, capacity) A(in, double, u) A(value, double, centre)
KERNEL(spread, Cell cell) {
  const double weight = cell.variant & STORED ? capacity[cell.at] : 1,
               distance = u[cell.at] - centre;
  return sums_of(weight, weight * distance * distance, weight * fabs(distance));
}

#endif
