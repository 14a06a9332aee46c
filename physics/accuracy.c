#include "physics/accuracy.h"

#include <float.h>
#include <limits.h>

#include "physics/ranges.h"
#include "solvers/linear/vectors.h"

/* No answer in double precision is surely closer than this share of its magnitude. */
static const double ROUNDING = 4 * DBL_EPSILON;

/* A step's error in heat is left in the body, and may come out when the flows have become small. */
static const double FLOW_MARGIN_OF_A_STEP = 100, FLOW_MARGIN_IF_STEADY = 2;
static const double LARGEST_FLOW_MARGIN = 1000;

/* The first correction aims this far below what is allowed. A solver cuts the residual's norm, and
 * may leave it all in a few cells of a large mesh, so each later one aims lower still. */
static const double FIRST_AIM = 0.1, NEXT_AIM = 0.01;

/* No method can cut a residual by more. */
static const double BEST_REDUCTION = 1e-15;

/* A correction that stops at the iteration limit counts as a gain if it does this well. */
static const double LEAST_GAIN = 10;

enum { MOST_CORRECTIONS = 5, MOST_STEPS_FORESEEN = 1000 };

/* ---- What is allowed ---- */

double error_share(double error, TealeafRange range, int steps) {
  return share_of(error - steps * ROUNDING * range_magnitude(range), range_width(range));
}

/* Temperatures that die away are not followed below the rounding of the rounding. */
static double rounding_of(const Demand *demand, const Accuracy *found) {
  const TealeafRange sides =
      demand->is_step ? surfaces_temperatures(&demand->heat->surfaces) : EMPTY_RANGE;
  return ROUNDING * fmax(range_magnitude(range_joined(found->range, sides)),
                         DBL_EPSILON * demand->largest_ever);
}

/* The steps' errors add up, so each takes only its share of what is left. More steps may follow
 * than the deck foresees. */
static double error_allowed(const Demand *demand, const Accuracy *found) {
  const double whole = MOST_ERROR * range_width(range_joined(found->range, demand->earlier));
  const double left = demand->earlier_error < whole ? whole - demand->earlier_error : whole;
  const int steps = max_int(min_int(demand->steps_left, MOST_STEPS_FORESEEN), demand->steps_taken);
  return fmax(left / (steps + 1.0) / demand->portions, rounding_of(demand, found));
}

/* The flow that rounding alone may cause. */
static double flow_noise(const Demand *demand, const Accuracy *found) {
  if (!demand->is_step)
    return 0;
  return rounding_of(demand, found) * flow_by_degree(demand->heat, demand->steps_taken + 1) +
         ROUNDING * demand->heat->heat_moved / demand->heat->unit;
}

/* It is enough to know that the flows are too small to resolve. */
static double flow_error_allowed(const Demand *demand, const Accuracy *found, double margin) {
  const double largest = largest_flow(&found->flows), noise = flow_noise(demand, found);
  return fmax(MOST_FLOW_ERROR / margin * largest, fmax(noise, noise / MOST_FLOW_ERROR - largest));
}

double flow_error_share(const Demand *demand, const Accuracy *found) {
  if (found->outcome == CANNOT_BE_RIGHT && !found->flows_are_resolved)
    return 0;
  return MOST_FLOW_ERROR * share_of(found->flow_error, flow_error_allowed(demand, found, 1));
}

/* Where every temperature has always been the same, a flow of 0 is exact. Where corrections have
 * failed, the rounding of the cells along the sides counts too. */
static bool flows_are_resolved(const Demand *demand, const Accuracy *found) {
  const double largest = largest_flow(&found->flows);
  if (range_width(range_joined(found->range, demand->earlier)) == 0 && largest == 0 &&
      found->flow_error == 0)
    return true;
  double noise = 2 * flow_noise(demand, found);
  if (demand->is_step && found->outcome == CANNOT_BE_RIGHT &&
      found->flow_error > MOST_FLOW_ERROR * largest)
    noise = fmax(noise, rounding_of(demand, found) * surfaces_conductance(&demand->heat->surfaces));
  return MOST_FLOW_ERROR * largest >= noise;
}

/* Flows that fell steeply in this step may do so again in the next. */
static double flow_margin(const Demand *demand, const Accuracy *found) {
  if (!demand->is_step || demand->heat->mesh->is_steady)
    return FLOW_MARGIN_IF_STEADY;
  const double fall = share_of(demand->largest_flow_before, largest_flow(&found->flows));
  return fmax(FLOW_MARGIN_OF_A_STEP, fmin(fall, LARGEST_FLOW_MARGIN));
}

double accuracy_excess(const Demand *demand, const Accuracy *found) {
  const double margin = flow_margin(demand, found);
  return fmax(share_of(found->error, error_allowed(demand, found)),
              share_of(found->flow_error, flow_error_allowed(demand, found, margin)));
}

/* ---- What there is ---- */

static TealeafRange range_in_body(const Demand *demand, const double *field) {
  return body_range(&demand->heat->extremes, &demand->heat->body, field);
}

static double flow_error_of(const Demand *demand, ResidualSize residual) {
  return demand->is_step && !demand->heat->is_at_rest
             ? flow_error_bound(demand->heat, residual.total, residual.error)
             : 0;
}

/* Judges x by its residual alone, which it leaves in work[0]. */
static Accuracy examine_answer(const Demand *demand) {
  if (demand->is_step && operator_is_stored(demand->heat->a))
    conduction_residual(demand->heat, demand->heat->system->work[0]);
  else
    solve_residual(demand->solve);
  Accuracy found = {.residual = examine_residual(demand->heat),
                    .range = range_in_body(demand, demand->solve->x)};
  found.error = found.residual.error;
  const Operator *a = demand->heat->a;
  if (hides_the_mean(a)) {
    const double bound = fabs(mean_error(a, demand->solve->x, demand->solve->b)) +
                         error_spread_bound(a, found.residual.total) +
                         ROUNDING * range_magnitude(found.range);
    found.error = fmin(found.error, bound);
  }
  found.flow_error = flow_error_of(demand, found.residual);
  if (demand->is_step)
    surfaces_flows(&demand->heat->surfaces, demand->heat->u, &found.flows);
  return found;
}

/* What a correction v shows of x, and of x + v. */
typedef struct {
  Accuracy as_it_is, corrected;
} Comparison;

/* Beside a good conductor, a flow rests on digits of the temperature that x cannot hold. So the
 * flows of x and v are added, and not the fields. */
static Comparison examine_correction(const Demand *demand, const Accuracy *before, double *v) {
  ResidualSize rest = examine_residual(demand->heat);
  rest.error += ROUNDING * before->residual.error;
  rest.total += ROUNDING * before->residual.total;
  const TealeafRange change = range_in_body(demand, v);
  Flows flow_changes = {0};
  if (demand->is_step)
    surfaces_flow_changes(&demand->heat->surfaces, v, &flow_changes);

  Comparison found = {*before, *before};
  found.corrected.error = rest.error + DBL_EPSILON / 2 * range_magnitude(before->range);
  found.corrected.flow_error = flow_error_of(demand, rest);
  for (int n = 0; n < flow_changes.count; n++)
    found.corrected.flows.of[n] += flow_changes.of[n];
  found.as_it_is.error = fmin(before->error, range_magnitude(change) + rest.error);
  found.as_it_is.flow_error =
      fmin(before->flow_error, largest_flow(&flow_changes) + found.corrected.flow_error);
  return found;
}

/* ---- Going on ---- */

typedef struct {
  const Demand *demand;
  Corrector *corrector;
  Accuracy by_residual; /* of the present x */
  Accuracy best;        /* the same, with what corrections have shown */
  int iterations[2];    /* of the corrections that were added */
  int iterations_left;  /* under the user's limit */
  bool lacked_iterations;
} Refinement;

static bool is_done(const Refinement *refinement) {
  return accuracy_excess(refinement->demand, &refinement->best) <= 1;
}

static void add_correction(Refinement *refinement, Accuracy corrected) {
  vector_axpy(refinement->demand->heat->a, 1, refinement->corrector->own.v,
              refinement->demand->solve->x);
  refinement->by_residual = examine_answer(refinement->demand);
  corrected.range = refinement->by_residual.range;
  corrected.residual = refinement->by_residual.residual;
  corrected.error = fmin(corrected.error, refinement->by_residual.error);
  refinement->best = corrected;
}

/* The sum of a residual that is mostly rounding is noise, which a correction takes for a shift of
 * the whole field. It would spoil x, whose true mean error is known. */
static bool is_mostly_false_shift(const Refinement *refinement, const double *v) {
  const Operator *a = refinement->demand->heat->a;
  const Solve *solve = refinement->demand->solve;
  if (!hides_the_mean(a))
    return false;
  const double true_shift = mean_error(a, solve->x, solve->b);
  const double rest = range_width(range_in_body(refinement->demand, v)) + fabs(true_shift);
  return fabs(weighted_mean(a, v) - true_shift) >
         fmax(LEAST_GAIN * rest, error_allowed(refinement->demand, &refinement->best));
}

/* Solves for the error once. Returns whether that gained, and so was added to x. If it shows that x
 * is right as it stands, x is left alone. */
static bool correct_once(Refinement *refinement, CorrectionMethod method, double aim) {
  const Demand *demand = refinement->demand;
  const Accuracy before = refinement->by_residual;
  const double reduction = fmax(aim / fmax(accuracy_excess(demand, &before), 1), BEST_REDUCTION);
  const Correction correction =
      corrector_solve(refinement->corrector, method, before.residual.total, reduction);
  if (correction.progress != BROKEN_DOWN &&
      !is_mostly_false_shift(refinement, refinement->corrector->own.v)) {
    const Comparison found = examine_correction(demand, &before, refinement->corrector->own.v);
    if (accuracy_excess(demand, &found.as_it_is) < accuracy_excess(demand, &refinement->best))
      refinement->best = found.as_it_is;
    if (is_done(refinement))
      return false;
    const bool gains =
        correction.progress == CONVERGED ||
        LEAST_GAIN * accuracy_excess(demand, &found.corrected) < accuracy_excess(demand, &before);
    refinement->lacked_iterations = gains && correction.iterations > refinement->iterations_left;
    if (gains && !refinement->lacked_iterations) {
      refinement->iterations[method] += correction.iterations;
      refinement->iterations_left -= correction.iterations;
      add_correction(refinement, found.corrected);
      return true;
    }
  }
  examine_answer(demand); /* the next method starts from x's residual */
  return false;
}

static void correct_while_gaining(Refinement *refinement, CorrectionMethod method) {
  for (int n = 0; n < MOST_CORRECTIONS && !is_done(refinement); n++)
    if (!correct_once(refinement, method, FIRST_AIM * pow(NEXT_AIM, n)))
      return;
}

/* -1 if the user's settings allow no correction at all. */
static int iterations_left_after(const Solve *solve) {
  const SolverSettings *settings = &solve->system->settings;
  if (settings->fixed_iterations || settings->eps > LOOSEST_SAFE_EPS)
    return -1;
  if (settings->limit_is_soft)
    return INT_MAX;
  return solve->result.converged ? settings->max_iterations - solve->result.iterations : -1;
}

/* x may not change, but solving for its error can still spare the user a needless warning. */
static void look_closer(Refinement *refinement) {
  const Demand *demand = refinement->demand;
  const Accuracy *found = &refinement->best;
  const bool is_worth_it =
      !demand->has_warned &&
      (found->error <= error_allowed(demand, found) ||
       bound_may_be_loose(demand->heat, found->residual, range_magnitude(found->range)));
  if (is_worth_it && corrector_has_room(refinement->corrector))
    correct_once(refinement, BY_OWN_METHOD, FIRST_AIM);
}

static Outcome refine(Refinement *refinement) {
  if (is_done(refinement))
    return IS_RIGHT;
  if (refinement->iterations_left < 0) {
    look_closer(refinement);
    return is_done(refinement) ? IS_RIGHT : WAS_CUT_SHORT;
  }
  if (!corrector_has_room(refinement->corrector))
    return LACKS_MEMORY;
  correct_while_gaining(refinement, BY_OWN_METHOD);
  if (corrector_has_second_method(refinement->corrector))
    correct_while_gaining(refinement, BY_MULTIGRID);
  if (is_done(refinement))
    return IS_RIGHT;
  return refinement->lacked_iterations ? WAS_CUT_SHORT : CANNOT_BE_RIGHT;
}

Accuracy accuracy_reach(const Demand *demand, Corrector *corrector) {
  const Accuracy first = examine_answer(demand);
  if (!isfinite(first.residual.norm))
    fail(demand->heat->system->context, TEALEAF_FAILED,
         "the solver broke down: its answer is not finite");
  Refinement refinement = {demand, corrector, first, first,
                           .iterations_left = iterations_left_after(demand->solve)};
  const double began = device_seconds(demand->heat->system->context);
  const Outcome outcome = refine(&refinement);

  Accuracy found = refinement.best;
  found.outcome = outcome;
  found.flows_are_resolved = flows_are_resolved(demand, &found);
  memcpy(found.extra_iterations, refinement.iterations, sizeof found.extra_iterations);
  if (found.extra_iterations[BY_OWN_METHOD] + found.extra_iterations[BY_MULTIGRID] > 0)
    found.extra_seconds = device_seconds(demand->heat->system->context) - began;
  return found;
}
