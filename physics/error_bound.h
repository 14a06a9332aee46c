/* How much error a residual can stand for. A is a diagonal plus a weighted graph Laplacian, so no
 * cell's error exceeds the largest entry of the residual over its cell's capacity. A steady A has
 * no capacity, and gives only an estimate. Calls are collective. */
#ifndef TEALEAF_PHYSICS_ERROR_BOUND_H
#define TEALEAF_PHYSICS_ERROR_BOUND_H

#include "solvers/linear/solve.h"
#include "src/device/extremes.h"

typedef struct {
  const System *system;
  Extremes extremes;
} Examiner;

Examiner examiner_create(const System *system);

/* What holds all the ranks' ranges. */
TealeafRange range_over_ranks(Context *context, TealeafRange own);

/* A field's least and greatest values. */
TealeafRange examiner_range(const Examiner *examiner, const double *field);

typedef struct {
  double norm;
  double total; /* of its magnitudes. No more heat than this is missing from a side's flow */
  double bound; /* on any cell's error; infinite if there is no capacity */
  double error; /* the bound, or an estimate where the sides hold x more than the capacity does */
} ResidualSize;

/* Of the residual in the system's work[0]. */
ResidualSize examine_residual(const Examiner *examiner);

/* Whether A's condition is so great that the rounding of x hides the mean error from the residual.
 */
bool hides_the_mean(const Operator *a);

/* How far apart any two cells' errors can lie, for a residual of this total. */
double error_spread_bound(const Operator *a, double total);

/* Whether the bound is likely to be far above the error: the sides hold x, or most of that residual
 * could come from rounding an x of this magnitude. */
bool bound_may_be_loose(const Examiner *examiner, ResidualSize size, double largest_x);

#endif
