#include "physics/error_bound.h"

#include <float.h>

#include "physics/ranges.h"

/* After thousands of updates, x is good to this share of its largest value, at worst. */
static const double ROUNDING_OF_X = 1e-12;

/* It leaves out entries below `ignored` times the diagonal. */
static double bound_by_capacity(const Conduction *heat, double ignored) {
  const Operator *a = heat->a;
  const Extremes *extremes = &heat->extremes;
  if (!(a->least_capacity > 0))
    return HUGE_VAL;
  launch_over(a->grid.context,
              LAUNCH(&a->grid, largest_residual, a->variant, OPERATOR_OF(a),
                     .v = heat->system->work[0], BODY_OF(&heat->body), .cells = a->grid.tile,
                     .ignored = ignored, .maxima = extremes->found,
                     .maxima_frame = frame_of(extremes->columns)),
              extremes->columns);
  return range_over_ranks(a->grid.context, extremes_of_columns(extremes)).highest;
}

/* As in a steady state, or near one. */
static bool is_held_by_sides(const Operator *a) {
  return operator_floor(a) > 2 * a->least_capacity;
}

/* Between gaps, all of a residual's heat may have to pass through one such. */
static double weakest_face(const Operator *a) {
  double weight = HUGE_VAL;
  for (int axis = 0; axis < a->axes; axis++)
    weight = a->grid.mesh.hi[axis] > 1 ? fmin(weight, a->weights.along[axis]) : weight;
  return 2 * weight * a->least_c;
}

ResidualSize examine_residual(const Conduction *heat) {
  const Operator *a = heat->a;
  const double *r = heat->system->work[0];
  const Sums norms = global_sums(a->grid.context, LAUNCH(&a->grid, norms, 0, .v = r));
  if (!isfinite(norms.of[1]))
    return (ResidualSize){HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL};
  const double bound = bound_by_capacity(heat, 0);
  double estimate = HUGE_VAL;
  if (is_held_by_sides(a))
    estimate = fmax(range_magnitude(field_range(&heat->extremes, r)) / operator_floor(a),
                    a->has_gaps ? norms.of[1] / weakest_face(a) : 0);
  return (ResidualSize){sqrt(norms.of[0]), norms.of[1], bound, fmin(bound, estimate)};
}

bool bound_may_be_loose(const Conduction *heat, ResidualSize size, double largest_x) {
  return is_held_by_sides(heat->a) ||
         bound_by_capacity(heat, ROUNDING_OF_X * largest_x) < size.bound / 2;
}

bool hides_the_mean(const Operator *a) {
  return operator_condition(a) * DBL_EPSILON > 1 && !a->has_gaps;
}

/* No face carries more of the error's heat than the residual's total, and a path between two cells
 * crosses the mesh at most once along each axis. */
double error_spread_bound(const Operator *a, double total) {
  double resistance = 0;
  for (int axis = 0; axis < a->axes; axis++)
    resistance += (a->grid.mesh.hi[axis] - 1) / (2 * a->weights.along[axis] * a->least_c);
  return total * resistance;
}

/* A residual is heat that is put into a cell by mistake. At worst, all of it leaves by one surface.
 */
double flow_error_bound(const Conduction *heat, double total_residual, double cell_error) {
  const double conductance = surfaces_conductance(&heat->surfaces);
  if (conductance == 0)
    return 0;
  return fmin(as_flow(&heat->body, total_residual), conductance * cell_error);
}

/* The body gives up no more than it holds, and no faster than the surfaces take it. In a steady
 * state it holds nothing, and the measure is what one degree would drive through its poorest
 * material. */
double flow_by_degree(const Conduction *heat, int steps) {
  const Operator *a = heat->a;
  if (heat->mesh->is_steady)
    return as_flow(&heat->body, operator_floor(a) * (double)box_cells(a->grid.mesh));
  return fmin(steps * surfaces_conductance(&heat->surfaces),
              heat->heat_capacity / heat->stage.span);
}
