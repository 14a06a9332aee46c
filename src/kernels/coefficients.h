/* Kernels that make the operator from the body, and measure the body. */
#ifndef TEALEAF_SRC_KERNELS_COEFFICIENTS_H
#define TEALEAF_SRC_KERNELS_COEFFICIENTS_H

#include "src/kernels/exact.h"
#include "src/kernels/surface.h"

CELL_FUNCTION double upper_face(const BodyView *body, Cell cell, int axis) {
  const double h = body->scales.mean_width[axis];
  return body->scales.span / h / h * face_conductivity(body, cell, 2 * axis + 1);
}

/* All of a stored operator but its leaks. */
#define store_operator_TAKES(A, REAL)                                                              \
  BODY_TAKES(A) A(out, double, kx) A(out, double, ky) A(out, double, kz) A(out, double, mass)
KERNEL(store_operator, Cell cell) {
  const BodyView body = BODY_VIEW;
  kx[cell.at] = upper_face(&body, cell, X);
  ky[cell.at] = upper_face(&body, cell, Y);
  if (kz)
    kz[cell.at] = upper_face(&body, cell, Z);
  mass[cell.at] = storage_of(&body, cell);
  return no_sums();
}

/* ---- A number for each cell ---- */

typedef enum {
  /* Of a unit volume. */
  QUANTITY_ONE,
  QUANTITY_DENSITY,
  QUANTITY_CONDUCTIVITY, /* along the axis */
  QUANTITY_CAPACITY,
  QUANTITY_SOURCE,
  QUANTITY_HEAT, /* that it holds at u */
  /* Of the whole cell. */
  QUANTITY_IS_OUTSIDE, /* 1 or 0 */
  QUANTITY_IS_INERT,
  QUANTITY_WEIGHT, /* its capacity */
  /* Of the cell, in A. One that is idle conducts along no axis. */
  QUANTITY_STORAGE,
  QUANTITY_IDLE_STORAGE,
  QUANTITY_TEXTURE /* its best conductivity, which is tiny but positive if it is idle */
} Quantity;

CELL_FUNCTION double best_conductivity(const BodyView *body, Cell cell) {
  double best = 0;
  for (int axis = 0; axis < body->scales.axes && !is_inert(body, cell); axis++) {
    GLOBAL const Curve *curve = material_of(body, cell)->conductivity + axis;
    const double c = curve->count ? curve->most : plain_value(curve, body->conductivities, cell);
    best = c > best ? c : best;
  }
  return best;
}

CELL_FUNCTION double quantity_of(const BodyView *body, Cell cell, int quantity, int axis,
                                 double u) {
  switch (quantity) {
  case QUANTITY_DENSITY:
    return body->densities ? body->densities[cell.at] : material_of(body, cell)->density;
  case QUANTITY_CONDUCTIVITY:
    return conductivity_of(body, cell, axis);
  case QUANTITY_CAPACITY:
    return capacity_of(body, cell);
  case QUANTITY_SOURCE:
    return source_of(body, cell);
  case QUANTITY_HEAT:
    return heat_between(body, cell, 0, u);
  case QUANTITY_IS_OUTSIDE:
    return material_of(body, cell)->is_outside;
  case QUANTITY_IS_INERT:
    return is_inert(body, cell);
  case QUANTITY_WEIGHT:
    return volume_of(body, cell) * capacity_of(body, cell);
  case QUANTITY_STORAGE:
  case QUANTITY_IDLE_STORAGE:
    return (best_conductivity(body, cell) == 0) == (quantity == QUANTITY_IDLE_STORAGE)
               ? storage_of(body, cell)
               : 0;
  case QUANTITY_TEXTURE:
    return best_conductivity(body, cell) + 1e-300;
  default:
    return 1;
  }
}

/* With w the quantity in a cell of the body, and d = u - centre, the sums are: w; its magnitude;
 * and w d, or else w d^2. */
#define sum_quantity_TAKES(A, REAL)                                                                \
  BODY_TAKES(A)                                                                                    \
  A(value, int, quantity) A(in, double, u) A(value, double, centre) A(value, int, is_squared)
KERNEL(sum_quantity, Cell cell) {
  const BodyView body = BODY_VIEW;
  if (material_of(&body, cell)->is_outside)
    return no_sums();
  const double w = volume_of(&body, cell) * quantity_of(&body, cell, quantity, X, u[cell.at]);
  const double d = u[cell.at] - centre;
  return sums_of(w, fabs(w), is_squared ? w * d * d : w * d);
}

/* ---- What the solvers need to know of the coefficients ---- */

/* Like face_conductivity(), for a face with a cell just like this one. */
CELL_FUNCTION double own_conductivity(const BodyView *body, Cell cell, int axis, double c) {
  return c * area_of(body, cell, axis) / width_of(body, cell, axis);
}

/* Within 0.09, and the same on every device. */
CELL_FUNCTION double rough_log2(double value) {
  Pun pun;
  pun.real = value;
  return (double)pun.bits / 0x1p52 - 1023;
}

/* Sums, for each axis, over the cells that conduct along all: the log of how much better. */
#define measure_bias_TAKES(A, REAL) BODY_TAKES(A)
KERNEL(measure_bias, Cell cell) {
  const BodyView body = BODY_VIEW;
  double logs[AXES] = {0, 0, 0};
  for (int axis = 0; axis < scales.axes; axis++) {
    const double c = conductivity_of(&body, cell, axis);
    if (c == 0 || is_inert(&body, cell))
      return no_sums();
    logs[axis] = rough_log2(own_conductivity(&body, cell, axis, c));
  }
  return sums_of(1, logs[Y] - logs[X], scales.axes == AXES ? logs[Z] - logs[X] : 0);
}

/* Of each axis's conductivities, over the whole body's. */
typedef struct {
  double along[AXES];
} Bias;

/* Stores the extremes of a cell's conductivities, less the bias, at any temperature: the reciprocal
 * of the least that is not 0, and the greatest. Sums: the cells that do not conduct along some
 * axis, and those that conduct far better along one than another. */
enum { FAR_BETTER = 16 };
#define survey_conductivity_TAKES(A, REAL)                                                         \
  BODY_TAKES(A) A(value, Bias, bias) A(out, double, poorest) A(out, double, best)
KERNEL(survey_conductivity, Cell cell) {
  const BodyView body = BODY_VIEW;
  double resistance = 0, most = 0, along_best = 0, along_worst = HUGE_VAL;
  bool has_gap = is_inert(&body, cell);
  for (int axis = 0; axis < scales.axes && !is_inert(&body, cell); axis++) {
    GLOBAL const Curve *curve = material_of(&body, cell)->conductivity + axis;
    const double scale = own_conductivity(&body, cell, axis, 1) / bias.along[axis];
    const double least = scale * plain_value(curve, conductivities, cell);
    const double own = curve->count ? scale * curve->most : least;
    const double face = face_conductivity(&body, cell, 2 * axis + 1) / bias.along[axis];
    const double weakest = face > 0 && (face < least || least == 0) ? face : least;
    resistance = weakest > 0 && 1 / weakest > resistance ? 1 / weakest : resistance;
    most = own > most ? own : most;
    has_gap |= own == 0;
    if (scales.cells.along[axis] > 1) {
      along_best = own > along_best ? own : along_best;
      along_worst = own < along_worst ? own : along_worst;
    }
  }
  poorest[cell.at] = resistance;
  best[cell.at] = most;
  return sums_of(has_gap, along_best > FAR_BETTER * along_worst, 0);
}

/* Likewise for the capacity of the whole cell. */
#define survey_capacity_TAKES(A, REAL) BODY_TAKES(A) A(out, double, poorest) A(out, double, best)
KERNEL(survey_capacity, Cell cell) {
  const BodyView body = BODY_VIEW;
  GLOBAL const Curve *curve = &material_of(&body, cell)->capacity;
  const double least = storage_of(&body, cell);
  poorest[cell.at] = is_inert(&body, cell) ? 0 : 1 / least;
  best[cell.at] = is_inert(&body, cell) ? 0
                  : curve->count        ? volume_of(&body, cell) * curve->most
                                        : least;
  return no_sums();
}

#endif
