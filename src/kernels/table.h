/* Reads a deck's tables, on the host and in kernels. */
#ifndef TEALEAF_SRC_KERNELS_TABLE_H
#define TEALEAF_SRC_KERNELS_TABLE_H

#include "src/base/language.h"

/* A point of a table. Straight lines join them, and it is level beyond the first and the last. */
typedef struct {
  double at, value;
  double integral; /* of the value, from 0 to `at` */
} Knot;

/* How many knots lie below x. So at a jump, the earlier value holds. */
CELL_FUNCTION int knots_below(GLOBAL const Knot *knots, int count, double x) {
  int below = 0;
  while (below < count) {
    const int middle = (below + count) / 2;
    if (knots[middle].at < x)
      below = middle + 1;
    else
      count = middle;
  }
  return below;
}

/* The table at x, as if it had a knot there. */
CELL_FUNCTION Knot knot_at(GLOBAL const Knot *knots, int count, double x) {
  const int below = knots_below(knots, count, x);
  const Knot from = knots[below > 0 ? below - 1 : 0];
  Knot found = {x, from.value, 0};
  if (below > 0 && below < count)
    found.value += (knots[below].value - from.value) * (x - from.at) / (knots[below].at - from.at);
  found.integral = from.integral + (x - from.at) * (from.value + found.value) / 2;
  return found;
}

/* The x at which a table of positive values has this integral. */
CELL_FUNCTION double place_of_integral(GLOBAL const Knot *knots, int count, double integral) {
  int below = 0;
  for (int end = count; below < end;) {
    const int middle = (below + end) / 2;
    if (knots[middle].integral < integral)
      below = middle + 1;
    else
      end = middle;
  }
  const Knot from = knots[below > 0 ? below - 1 : 0];
  const double rest = integral - from.integral;
  const double slope = below > 0 && below < count
                           ? (knots[below].value - from.value) / (knots[below].at - from.at)
                           : 0;
  return from.at + 2 * rest / (from.value + sqrt(fabs(from.value * from.value + 2 * slope * rest)));
}

#endif
