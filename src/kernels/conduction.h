/* The kernels that know of heat: those that set the operator and a step up, and sum the fields. */
#ifndef TEALEAF_SRC_KERNELS_CONDUCTION_H
#define TEALEAF_SRC_KERNELS_CONDUCTION_H

#include "src/kernels/operator.h"

/* What lies between a cell's centre and the temperature beyond an open side. */
typedef struct {
  double weight; /* the operator's, along the side's axis */
  double film;   /* its resistance; 0 for a side that is held */
} Leak;

/* clang-format off */
#define CLOSE_BOUNDARY_TAKES(A, REAL) A(out, double, c) A(value, Index, inwards)
#define STORE_FACES_TAKES(A, REAL) A(in, double, c) A(out, double, faces) \
  A(value, Index, stride) A(value, double, weight) A(value, int, is_harmonic)
#define ADD_LEAK_TAKES(A, REAL) A(in, double, c) A(out, REAL, v) A(value, Leak, leak) \
  A(value, double, factor)
#define HEAT_FLOW_TAKES(A, REAL) A(in, double, c) A(in, double, u) A(value, Leak, leak) \
  A(value, double, outside) A(value, double, share_of_u)
#define ADD_INFLOW_TAKES(A, REAL) A(in, double, c) A(in, double, u) A(out, double, r) \
  A(value, Leak, leak) A(value, double, outside)
#define UNBALANCED_HEAT_TAKES(A, REAL) OPERATOR_TAKES(A) A(in, double, u) A(in, double, previous) \
  A(in, double, capacity) A(in, double, source) A(out, double, r) \
  A(value, double, share_of_u) A(value, double, share_of_source)
#define START_STEP_TAKES(A, REAL) A(in, double, u) A(in, double, capacity) A(in, double, source) \
  A(out, double, b) A(value, double, share_of_u) A(value, double, share_of_source)
#define SUMMARY_TAKES(A, REAL) A(in, double, c) A(in, double, capacity) A(in, double, u)
#define SPREAD_TAKES(A, REAL) A(in, double, capacity) A(in, double, u) A(value, double, centre)
/* clang-format on */

/* Visits cells just outside the domain. */
KERNEL(close_boundary, CLOSE_BOUNDARY_TAKES) {
  c[HERE] = -c[HERE + inwards];
  return no_sums();
}

KERNEL(store_faces, STORE_FACES_TAKES) {
  const double own = c[HERE], next = c[HERE + stride];
  faces[HERE] = weight * (is_harmonic ? 4 / (1 / own + 1 / next) : own + next);
  return no_sums();
}

/* Half a cell, in series with the film. */
CELL_FUNCTION double conductance(Leak leak, double c) {
  return 1 / (1 / (4 * leak.weight * c) + leak.film);
}

/* Visits the cells along a side. Sum: what enters them. */
KERNEL(heat_flow, HEAT_FLOW_TAKES) {
  return sums_of(conductance(leak, c[HERE]) * (outside - share_of_u * u[HERE]), 0, 0);
}

/* Visits the cells along a side, and adds what enters them to r. */
KERNEL(add_inflow, ADD_INFLOW_TAKES) {
  r[HERE] += conductance(leak, c[HERE]) * (outside - u[HERE]);
  return no_sums();
}

/* A step's residual, but for what the sides give. Temperatures appear only in differences, so it
 * keeps the digits that b - A u loses when they lie close together. */
KERNEL(unbalanced_heat, UNBALANCED_HEAT_TAKES) {
  const double given_up = share_of_u * capacity[HERE] * (previous[HERE] - u[HERE]);
  r[HERE] = given_up + share_of_source * source[HERE] - outflow(FACES(HERE), STAR(u, HERE));
  return no_sums();
}

/* The right-hand side, but for what the sides give. */
KERNEL(start_step, START_STEP_TAKES) {
  b[HERE] = variant & STORED
                ? share_of_u * capacity[HERE] * u[HERE] + share_of_source * source[HERE]
                : u[HERE];
  return no_sums();
}

/* `c` is the density, or its RECIPROCAL. Sums: density, capacity * u, and density * u. */
KERNEL(summary, SUMMARY_TAKES) {
  double density = variant & RECIPROCAL ? 1 / c[HERE] : c[HERE];
  return sums_of(density, variant & STORED ? capacity[HERE] * u[HERE] : u[HERE], density * u[HERE]);
}

/* Sums: the capacity, and that times the square of u's distance from `centre`. */
KERNEL(spread, SPREAD_TAKES) {
  const double weight = variant & STORED ? capacity[HERE] : 1, distance = u[HERE] - centre;
  return sums_of(weight, weight * distance * distance, 0);
}

#endif
