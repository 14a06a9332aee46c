#include "physics/error_bound.h"

#include <float.h>

#include "comms/ranks.h"

/* After thousands of updates, x is good to this share of its largest value, at worst. */
static const double ROUNDING_OF_X = 1e-12;

Examiner examiner_create(const System *system) {
  return (Examiner){system, extremes_create(&system->a.grid)};
}

TealeafRange range_over_ranks(Context *context, TealeafRange own) {
  double largest[] = {-own.lowest, own.highest};
  ranks_max(context, largest, 2);
  return (TealeafRange){-largest[0], largest[1]};
}

TealeafRange examiner_range(const Examiner *examiner, const double *field) {
  return range_over_ranks(examiner->system->context, extremes_of(&examiner->extremes, field));
}

/* It leaves out entries below `ignored` times the diagonal. */
static double bound_by_capacity(const Examiner *examiner, double ignored) {
  const Operator *a = &examiner->system->a;
  const Extremes *extremes = &examiner->extremes;
  if (!(a->least_capacity > 0))
    return HUGE_VAL;
  launch_over(a->grid.context,
              LAUNCH(&a->grid, largest_residual, a->variant, OPERATOR_OF(a),
                     .v = examiner->system->work[0], .capacity = a->capacity, .cells = a->grid.tile,
                     .ignored = ignored, .maxima = extremes->found,
                     .maxima_frame = frame_of(extremes->columns)),
              extremes->columns);
  return range_over_ranks(a->grid.context, extremes_of_columns(extremes)).highest;
}

/* As in a steady state, or near one. */
static bool is_held_by_sides(const Operator *a) {
  return operator_floor(a) > 2 * a->least_capacity;
}

ResidualSize examine_residual(const Examiner *examiner) {
  const Operator *a = &examiner->system->a;
  const double *r = examiner->system->work[0];
  const Sums norms = global_sums(a->grid.context, LAUNCH(&a->grid, norms, 0, .v = r));
  if (!isfinite(norms.of[1]))
    return (ResidualSize){HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL};
  const double bound = bound_by_capacity(examiner, 0);
  const double estimate = is_held_by_sides(a)
                              ? range_magnitude(examiner_range(examiner, r)) / operator_floor(a)
                              : HUGE_VAL;
  return (ResidualSize){sqrt(norms.of[0]), norms.of[1], bound, fmin(bound, estimate)};
}

bool bound_may_be_loose(const Examiner *examiner, ResidualSize size, double largest_x) {
  return is_held_by_sides(&examiner->system->a) ||
         bound_by_capacity(examiner, ROUNDING_OF_X * largest_x) < size.bound / 2;
}

bool hides_the_mean(const Operator *a) { return operator_condition(a) * DBL_EPSILON > 1; }

/* No face carries more of the error's heat than the residual's total, and a path between two cells
 * crosses the mesh at most once along each axis. */
double error_spread_bound(const Operator *a, double total) {
  double resistance = 0;
  for (int axis = 0; axis < a->axes; axis++)
    resistance += (a->grid.mesh.hi[axis] - 1) / (2 * a->weights.along[axis] * a->least_c);
  return total * resistance;
}
