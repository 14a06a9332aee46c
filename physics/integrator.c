#include "physics/integrator.h"

#include "physics/ranges.h"
#include "solvers/linear/vectors.h"

static const double GAMMA = 1 - M_SQRT1_2;

/* The estimate is the error of a first-order step. Where a mode decays by e, the second-order
 * steps' errors add up to about a quarter of it. */
static const double ESTIMATE_OVER_ERROR = 4;

/* Below this share of the temperatures' magnitude, the estimate is the solver's noise. */
static const double LEAST_ESTIMATE = 1e-11;

/* A change of length costs a new matrix and new levels, so a small gain is not taken. */
static const double SAFETY = 0.9, LEAST_GROWTH = 1.2, MOST_GROWTH = 4, MOST_SHRINKAGE = 10;

Stage stage_of(const Problem *problem, double time, Stride stride, int number) {
  if (problem->mesh.is_steady)
    return (Stage){stride.length, 1, .is_guess = time == 0};
  const double end = schedule_snapped(problem, stride.end), span = GAMMA * stride.length;
  if (problem->time_order == 1)
    return (Stage){stride.length, stride.length, .time = end};
  return number == 0 ? (Stage){stride.length, span, .time = time + span}
                     : (Stage){stride.length, span, .time = end, .carry = (1 - GAMMA) / GAMMA};
}

double stage_weight(const Problem *problem, int number) {
  return stage_count(problem) == 1 ? 1 : number == 0 ? 1 - GAMMA : GAMMA;
}

double stage_amplification(const Problem *problem, int number) {
  return number + 1 < stage_count(problem) ? (1 - GAMMA) / GAMMA : 1;
}

/* What changes quickly is fine in scale, and conduction has smoothed most of its error away by the
 * time that anyone looks. `pace` is the time in which the rate of change itself changes. */
static double share_that_lasts(const Problem *problem, double time, Stride stride, double pace) {
  const double output = schedule_next_output(problem, time);
  const double wait = isfinite(output) ? output - stride.end : problem->mesh.timestep;
  return wait > pace ? sqrt(pace / wait) : 1;
}

double time_error_excess(const Conduction *heat, double time, Stride stride, TealeafRange range) {
  const Problem *problem = heat->body.problem;
  const Operator *a = heat->a;
  double *v = heat->system->work[0];
  vector_copy(a, heat->u, v);
  vector_axpy(a, -1, heat->previous, v);
  const double change = range_magnitude(body_range(&heat->extremes, &heat->body, v));
  /* Less the change that the first stage's rate would have made. */
  vector_axpy(a, -1 / GAMMA, heat->first_stage, v);
  vector_axpy(a, 1 / GAMMA, heat->previous, v);
  const double estimate = range_magnitude(body_range(&heat->extremes, &heat->body, v));
  if (estimate <= LEAST_ESTIMATE * range_magnitude(range))
    return 0;
  const double pace = stride.length * fmax(GAMMA * (1 - GAMMA) * change / estimate, 1);
  const double allowed = ESTIMATE_OVER_ERROR * problem->time_tolerance * range_width(range);
  return estimate * share_that_lasts(problem, time, stride, pace) / allowed;
}

double next_timestep(Stride stride, double wanted, double excess) {
  const double best = stride.length * SAFETY / sqrt(excess);
  if (excess > 1)
    return fmax(best, stride.length / MOST_SHRINKAGE);
  if (best >= SAFETY * wanted && best < LEAST_GROWTH * wanted)
    return wanted;
  return fmin(best, fmax(wanted, MOST_GROWTH * stride.length));
}
