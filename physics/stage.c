#include "physics/stage.h"

#include <float.h>

#include "physics/ranges.h"
#include "solvers/linear/vectors.h"

/* Each change is some share of the one before, and the changes still to come add up to the error.
 * That sum is doubled, and held between these multiples of the last change. A steady run has one
 * stage, and can afford the larger. */
static const double LEAST_TO_COME = 0.02, LEAST_TO_COME_IF_STEADY = 1, MOST_TO_COME = 10;

/* Beyond this share, the changes are relaxed, within these factors. */
static const double SLOW_SHARE = 0.3, LEAST_RELAXATION = 0.05, MOST_RELAXATION = 2;

enum { MOST_SOLVES = 200 };

static void add_solve(Solve *step, const Solve *solve) {
  const TealeafResult before = step->result;
  *step = *solve;
  TealeafResult *result = &step->result;
  if (before.solves == 0)
    return;
  result->initial_residual = before.initial_residual;
  result->converged &= before.converged;
  result->solves += before.solves;
  result->iterations += before.iterations;
  result->cg_iterations += before.cg_iterations;
  result->inner_iterations += before.inner_iterations;
  result->extra_iterations += before.extra_iterations;
  result->extra_multigrid_iterations += before.extra_multigrid_iterations;
  result->seconds += before.seconds;
  result->seconds_after_switch += before.seconds_after_switch;
}

/* Returns the norm of the residual that it started from. */
static double solve_linear(Simulation *simulation, Demand demand, double first_residual,
                           Solve *step, Accuracy *found) {
  const Conduction *heat = &simulation->heat;
  Solve solve = {.x = heat->u,
                 .b = simulation->b,
                 .starts_from_b = !operator_is_stored(heat->a),
                 .unit = heat->unit};
  demand.solve = &solve;
  *found = simulation_solve_accurately(simulation, &solve, &demand, first_residual);
  add_solve(step, &solve);
  return solve.result.initial_residual;
}

/* What one solve of a nonlinear stage did. */
typedef struct {
  double change;            /* the largest, in any cell */
  double flow_change;       /* likewise */
  double doubt, flow_doubt; /* bounds on the errors that the capacity's change can leave */
  double squares,
      with_last; /* the sums of the changes' squares, and their products with the last */
  double linear_error;
} Iterate;

static Iterate take_up(Simulation *simulation, const Accuracy *found, const Flows *flows_before) {
  const Conduction *heat = &simulation->heat;
  const Grid *grid = &heat->a->grid;
  double *doubt = simulation->system.work[0];
  const Sums sums =
      global_sums(grid->context, LAUNCH(grid, take_up_heat, 0, BODY_OF(&heat->body), .u = heat->u,
                                        .change = simulation->change, .doubt = doubt));
  Iterate iterate = {.change = range_magnitude(field_range(&heat->extremes, simulation->change)),
                     .with_last = sums.of[1],
                     .squares = sums.of[2],
                     .linear_error = found->error};
  if (heat->body.capacity_varies) {
    iterate.doubt = field_range(&heat->extremes, doubt).highest;
    iterate.flow_doubt = flow_error_bound(heat, sums.of[0], iterate.doubt);
  }
  for (int n = 0; n < found->flows.count; n++)
    iterate.flow_change = fmax(iterate.flow_change, fabs(found->flows.of[n] - flows_before->of[n]));
  return iterate;
}

/* The error that is left, as a multiple of the last change. */
static double still_to_come(const Conduction *heat, Iterate now, Iterate last, double relaxation) {
  if (!heat->body.conductivity_varies && !heat->surfaces.radiate)
    return 0;
  const double share = last.change > 0 ? now.change / last.change : 1;
  double least = heat->mesh->is_steady ? LEAST_TO_COME_IF_STEADY : LEAST_TO_COME;
  if (relaxation != 1)
    least = 2 * fmax(relaxation, 1);
  return share < 1 ? fmax(least, fmin(2 * share / (1 - share), MOST_TO_COME)) : MOST_TO_COME;
}

/* Changes that no longer shrink, and are within the linear solves' own errors, say nothing more. */
static bool is_noise(Iterate now, Iterate last, const Accuracy *found) {
  const double rounding = 16 * DBL_EPSILON * range_magnitude(found->range);
  return now.change <= now.linear_error + last.linear_error + rounding &&
         now.change >= last.change / 2;
}

/* Aitken's method, as Irons and Tuck gave it for vectors. */
static double next_relaxation(Iterate now, Iterate last, double relaxation) {
  if (last.change == 0 || (relaxation == 1 && now.change < SLOW_SHARE * last.change))
    return 1;
  const double apart = now.squares - 2 * now.with_last + last.squares;
  const double best = apart > 0 ? relaxation * (last.squares - now.with_last) / apart : 1;
  return best > 0 ? fmax(LEAST_RELAXATION, fmin(best, MOST_RELAXATION)) : 1;
}

/* A front may advance by as little as one cell in a solve. */
static double most_solves(const Conduction *heat) {
  const Box mesh = heat->a->grid.mesh;
  const double path = (double)mesh.hi[X] + mesh.hi[Y] + mesh.hi[Z];
  return MOST_SOLVES + (heat->body.capacity_varies ? 2 * path : 0);
}

static bool solve_nonlinear(Simulation *simulation, Demand demand, Solve *step, Accuracy *found) {
  Conduction *heat = &simulation->heat;
  if (!simulation->change)
    simulation->change = field_create(&heat->a->grid, DOUBLES);
  demand.portions *= 2; /* one for the linear solve, and one for what it leaves out */
  Flows flows;
  surfaces_flows(&heat->surfaces, heat->u, &flows);
  Iterate last = {0};
  double first_residual = 0, relaxation = 1;
  for (int solves = 1;; solves++) {
    const double residual = solve_linear(simulation, demand, first_residual, step, found);
    first_residual = solves == 1 ? residual : first_residual;
    const Iterate now = take_up(simulation, found, &flows);
    const bool is_settled = is_noise(now, last, found);
    const double to_come = is_settled ? 0 : still_to_come(heat, now, last, relaxation);

    Accuracy left = *found;
    left.error = is_settled ? 0 : now.doubt + to_come * now.change;
    left.flow_error =
        is_settled || heat->is_at_rest ? 0 : now.flow_doubt + to_come * now.flow_change;
    if (accuracy_excess(&demand, &left) <= 1) {
      found->error += left.error;
      found->residual.bound += left.error;
      found->flow_error += left.flow_error;
      return true;
    }
    if (solves >= most_solves(heat)) {
      found->error = now.change;
      return false;
    }

    if (heat->body.conductivity_varies)
      relaxation = next_relaxation(now, last, relaxation);
    if (relaxation != 1)
      vector_axpy(heat->a, relaxation - 1, simulation->change, heat->u);
    flows = found->flows;
    last = now;
    Stage stage = heat->stage;
    stage.is_guess = false;
    step->result.seconds += simulation_set_stage(simulation, stage);
  }
}

bool stage_solve(Simulation *simulation, Demand demand, Solve *step, Accuracy *found) {
  if (conduction_is_nonlinear(&simulation->heat))
    return solve_nonlinear(simulation, demand, step, found);
  solve_linear(simulation, demand, 0, step, found);
  return true;
}
