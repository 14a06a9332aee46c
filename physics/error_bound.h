/* How much error a residual can stand for. A is a diagonal plus a weighted graph Laplacian, so no
 * cell's error exceeds the largest entry of the residual over its cell's capacity. A steady A has
 * no capacity, and gives only an estimate. Calls are collective. */
#ifndef TEALEAF_PHYSICS_ERROR_BOUND_H
#define TEALEAF_PHYSICS_ERROR_BOUND_H

#include "physics/conduction.h"

typedef struct {
  double norm;
  double total; /* of its magnitudes. No more heat than this is missing from a side's flow */
  double bound; /* on any cell's error; infinite if there is no capacity */
  double error; /* the bound, or an estimate where the sides hold x more than the capacity does */
} ResidualSize;

/* Of the residual in the system's work[0]. */
ResidualSize examine_residual(const Conduction *heat);

/* Whether A's condition is so great that the rounding of x hides the mean error from the residual.
 */
bool hides_the_mean(const Operator *a);

/* How far apart any two cells' errors can lie, for a residual of this total. */
double error_spread_bound(const Operator *a, double total);

/* Whether the bound is likely to be far above the error: the sides hold x, or most of that residual
 * could come from rounding an x of this magnitude. */
bool bound_may_be_loose(const Conduction *heat, ResidualSize size, double largest_x);

/* A bound on the error in any flow, from the total of a residual's magnitudes and a bound on the
 * error in any cell. */
double flow_error_bound(const Conduction *heat, double total_residual, double cell_error);

/* The flow that could come of moving every cell by one degree in each of so many steps. */
double flow_by_degree(const Conduction *heat, int steps);

#endif
