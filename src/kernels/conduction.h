/* The kernels of a time step: its right-hand side, its residual, and its sums. */
#ifndef TEALEAF_SRC_KERNELS_CONDUCTION_H
#define TEALEAF_SRC_KERNELS_CONDUCTION_H

#include "src/kernels/body.h"
#include "src/kernels/fields.h"
#include "src/kernels/operator.h"

/* With a stored operator, a stage solves for the u at which each cell has gained, since `previous`:
 * the span times the heat that enters it at u, plus `carry` times what it gained in the step's
 * first stage. A capacity that follows a table is taken to keep its value at the anchor. */
#define STAGE_TAKES(A)                                                                             \
  BODY_TAKES(A) A(in, double, previous) A(in, double, first_stage) A(value, double, carry)

/* A cell's unbalanced heat if it is at u, but for what crosses its faces. */
CELL_FUNCTION double own_terms(const BodyView *body, Cell cell, double u, double previous,
                               READS(double) first_stage, double carry) {
  if (is_inert(body, cell))
    return previous - u;
  double heat = body->scales.span / body->scales.unit * source_of(body, cell);
  if (!body->scales.is_steady) {
    const double from = material_of(body, cell)->capacity.count ? body->anchor[cell.at] : previous;
    heat += capacity_of(body, cell) * (from - u) - heat_between(body, cell, previous, from);
  }
  if (carry != 0)
    heat += carry * heat_between(body, cell, previous, first_stage[cell.at]);
  return volume_of(body, cell) * heat;
}

/* The right-hand side, but for what the surfaces give. */
#define start_stage_TAKES(A, REAL) STAGE_TAKES(A) A(out, double, b)
KERNEL(start_stage, Cell cell) {
  const BodyView body = BODY_VIEW;
  b[cell.at] = own_terms(&body, cell, 0, previous[cell.at], first_stage, carry);
  return no_sums();
}

/* The residual, likewise. Temperatures appear only in differences, so it keeps the digits that
 * b - A u loses when they lie close together. */
#define unbalanced_heat_TAKES(A, REAL)                                                             \
  OPERATOR_TAKES(A) STAGE_TAKES(A) A(in, double, u) A(out, double, r)
KERNEL(unbalanced_heat, Cell cell) {
  const BodyView body = BODY_VIEW;
  r[cell.at] = own_terms(&body, cell, u[cell.at], previous[cell.at], first_stage, carry) -
               outflow(faces_of(cell, OPERATOR), star_of(cell, u));
  return no_sums();
}

/* Visits columns of COLUMN_ROWS rows, and stores the largest abs(v) over the capacity in each.
 * Sizes up to `ignored` times A's diagonal are left out. */
#define largest_residual_TAKES(A, REAL)                                                            \
  OPERATOR_TAKES(A)                                                                                \
  BODY_TAKES(A)                                                                                    \
  A(in, double, v)                                                                                 \
  A(value, Box, cells)                                                                             \
  A(value, double, ignored) A(out, double, maxima) A(value, Frame, maxima_frame)
KERNEL(largest_residual, Cell cell) {
  const BodyView body = BODY_VIEW;
  int first = cells.lo[Y] + cell.j * COLUMN_ROWS;
  double most = 0;
  for (int row = first; row < first + COLUMN_ROWS && row < cells.hi[Y]; row++) {
    const Cell own = cell_at(cell, cell.i, row, cell.k);
    double size = fabs(v[own.at]), least = ignored * diagonal(faces_of(own, OPERATOR));
    size = size <= least ? 0 : cell.variant & STORED ? size / storage_of(&body, own) : size;
    most = size > most ? size : most;
  }
  maxima[index_in(maxima_frame, cell.i, cell.j, cell.k)] = most;
  return no_sums();
}

/* After a linearised solve has moved u from the anchor. A cell whose capacity follows a table takes
 * the temperature at which it holds the heat that the solve gave it, so that none is lost. But as
 * it leaves a peak of that table it may not run far ahead of the solve, or the iterations would
 * cycle.
 *
 * `change` had the last solve's, and `doubt` gets a bound on the error that the capacity's change
 * can leave. Sums: the heat that is in doubt; this change times the last; and times itself. */
#define take_up_heat_TAKES(A, REAL)                                                                \
  BODY_TAKES(A) A(out, double, u) A(out, double, change) A(out, double, doubt)
KERNEL(take_up_heat, Cell cell) {
  const BodyView body = BODY_VIEW;
  GLOBAL const Curve *capacity = &material_of(&body, cell)->capacity;
  const double from = anchor[cell.at], last = change[cell.at], most_lead = 1.1;
  double rise = u[cell.at] - from, surplus = 0;
  if (capacity->count && !scales.is_steady) {
    const Knot start = curve_at(&body, capacity, scales.unit * from);
    const double given = start.value * rise;
    const double to = place_of_integral(knots + capacity->first, capacity->count,
                                        start.integral + scales.unit * given) /
                      scales.unit;
    surplus = fabs(given - heat_between(&body, cell, from, u[cell.at]));
    rise = fabs(to - from) < most_lead * fabs(rise) ? to - from : most_lead * rise;
    u[cell.at] = from + rise;
  }
  change[cell.at] = rise;
  doubt[cell.at] = surplus > 0 ? 2 * surplus / capacity->number : 0;
  return sums_of(volume_of(&body, cell) * surplus, rise * last, rise * rise);
}

/* ---- The summary of a plain operator's cells ---- */

/* `c` is the density, or its RECIPROCAL. Sums: density, u, and density * u. */
#define summary_TAKES(A, REAL) A(in, double, c) A(in, double, u)
KERNEL(summary, Cell cell) {
  double density = cell.variant & RECIPROCAL ? 1 / c[cell.at] : c[cell.at];
  return sums_of(density, u[cell.at], density * u[cell.at]);
}

/* Sums: the square of u's distance from `centre`, and the distance itself. */
#define spread_TAKES(A, REAL) A(in, double, u) A(value, double, centre)
KERNEL(spread, Cell cell) {
  const double distance = u[cell.at] - centre;
  return sums_of(distance * distance, fabs(distance), 0);
}

#endif
