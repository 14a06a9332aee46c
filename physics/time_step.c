#include "physics/time_step.h"

#include "physics/integrator.h"
#include "physics/remedy.h"
#include "physics/stage.h"

/* Multigrid carries no eigenvalues, so in their place the state says if it has dropped its blocks.
 */
static const double HAS_DROPPED_BLOCKS = -1;

/* Where steps are chosen for a tolerance, so many are foreseen when the error is shared out. */
enum { USUAL_ADAPTED_STEPS = 100 };

/* A step that is this much shorter than the first, or than the time, is not tried. */
static const double SHORTEST_SHARE = 1e-13;

void time_step_prepare(Simulation *simulation) {
  const Problem *problem = simulation->problem;
  simulation->stride = schedule_stride(problem, &simulation->state, simulation->origin);
  simulation->seconds_preparing = simulation_set_stage(
      simulation, stage_of(problem, simulation->state.time, simulation->stride, 0));
  simulation->is_ready = true;
}

/* The errors of the steps so far, as a share of the range. */
static double error_so_far(const Simulation *simulation) {
  const TealeafState *state = &simulation->state;
  const double unit = simulation->heat.unit;
  return error_share(state->error_sum_in_doubt / unit, range_scaled(simulation->range, 1 / unit),
                     state->step);
}

void time_step_resume(Simulation *simulation, TealeafState state) {
  simulation->state = state;
  const bool is_regular =
      schedule_is_regular(simulation->problem->mesh.timestep, moment_of(&state));
  simulation->origin = is_regular ? (Moment){0, 0} : moment_of(&state);
  time_step_prepare(simulation);
  const Spectrum spectrum = {state.lowest_eigenvalue, state.highest_eigenvalue};
  const bool holds = spectrum.lowest > 0 && spectrum.lowest < spectrum.highest &&
                     isfinite(spectrum.highest) &&
                     simulation->stride.length == simulation->problem->mesh.timestep;
  simulation->system.spectrum = holds ? spectrum : (Spectrum){0, 0};
  if (simulation->system.settings.solver->traits & HAS_LEVELS)
    simulation->system.has_dropped_blocks |= state.lowest_eigenvalue == HAS_DROPPED_BLOCKS;
  simulation->has_warned_of_error = error_so_far(simulation) > MOST_ERROR;
  if (simulation->has_warned_of_error)
    warn_of_inherited_error(simulation->system.context, error_so_far(simulation));
}

/* ---- Trying a step ---- */

typedef struct {
  Solve solves;   /* the last, with the counts of all, those of attempts that were taken back too */
  Demand demand;  /* of the last stage */
  Accuracy found; /* likewise, but with the step's errors and the worst outcome */
  double bound;   /* on the step's error */
  double net_flow; /* of heat into the body, over the step */
} Attempt;

/* A steady solve owes nothing to the one before, nor to its first guess. */
static Demand demand_of_step(const Simulation *simulation, const Solve *solve) {
  const Problem *problem = simulation->problem;
  const Conduction *heat = &simulation->heat;
  const TealeafState *state = &simulation->state;
  const TealeafRange range = range_scaled(simulation->range, 1 / heat->unit);
  Demand demand = {.solve = solve,
                   .heat = heat,
                   .is_step = true,
                   .earlier = EMPTY_RANGE,
                   .largest_ever = range_magnitude(range),
                   .steps_left = 1};
  for (int stage = 0; stage < stage_count(problem); stage++)
    demand.portions += stage_amplification(problem, stage);
  if (heat->mesh->is_steady)
    return demand;
  demand.earlier = range;
  demand.earlier_error = state->error_sum_in_doubt / heat->unit;
  Flows flows;
  surfaces_flows(&heat->surfaces, heat->u, &flows);
  demand.largest_flow_before = largest_flow(&flows);
  demand.steps_taken = state->step;
  demand.steps_left = schedule_adapts(problem)
                          ? USUAL_ADAPTED_STEPS
                          : schedule_last_step(problem, moment_of(state)) - state->step;
  demand.has_warned = simulation->has_warned_of_error;
  return demand;
}

/* Returns the net heat that enters in unit time. */
static double account_for_heat(const Conduction *heat, const Accuracy *found,
                               HeatAccount *account) {
  const bool is_at_rest = heat->is_at_rest;
  const bool is_resolved = is_at_rest || found->flows_are_resolved;
  double net = account->made = heat->heat_made;
  account->moved = heat->heat_moved;
  account->flows.count = found->flows.count;
  for (int n = 0; n < found->flows.count; n++) {
    const double flow = is_at_rest ? 0 : heat->unit * found->flows.of[n];
    account->flows.of[n] = is_resolved || heat->surfaces.of[n].leak == 0 ? flow : NAN;
    net += flow;
  }
  return net;
}

/* Returns false if a stage does not converge. */
static bool take_stages(Simulation *simulation, Attempt *attempt, HeatAccount *account) {
  const Problem *problem = simulation->problem;
  const Conduction *heat = &simulation->heat;
  Demand *demand = &attempt->demand;
  Accuracy *found = &attempt->found;
  *demand = demand_of_step(simulation, &attempt->solves);
  attempt->bound = attempt->net_flow = 0;
  double error = 0;
  Outcome worst = IS_RIGHT;
  for (int stage = 0; stage < stage_count(problem); stage++) {
    if (stage > 0) {
      field_copy(&heat->a->grid, DOUBLES, heat->first_stage, 1, heat->u);
      attempt->solves.result.seconds += simulation_set_stage(
          simulation, stage_of(problem, simulation->state.time, simulation->stride, stage));
    }
    demand->earlier = range_joined(demand->earlier, surfaces_temperatures(&heat->surfaces));
    if (!stage_solve(simulation, *demand, &attempt->solves, found))
      return false;
    error += stage_amplification(problem, stage) * found->error;
    attempt->bound += stage_amplification(problem, stage) * accuracy_bound(found);
    attempt->net_flow += stage_weight(problem, stage) * account_for_heat(heat, found, account);
    worst = found->outcome > worst ? found->outcome : worst;
  }
  found->error = error;
  found->outcome = worst;
  return true;
}

static void take_back(Simulation *simulation) {
  const Conduction *heat = &simulation->heat;
  field_copy(&heat->a->grid, DOUBLES, heat->u, 1, heat->previous);
  simulation->is_ready = false;
}

static _Noreturn void fail_to_step(Simulation *simulation, const Attempt *attempt, bool converged) {
  simulation->is_stepping = false;
  simulation->result = attempt->solves.result;
  simulation->result.converged = false;
  simulation->result.timestep = simulation->stride.length;
  if (converged)
    fail(simulation->system.context, TEALEAF_INACCURATE,
         "step %d does not meet tl_time_tolerance even in a time of %g; raise the tolerance",
         simulation->state.step + 1, simulation->stride.length);
  fail_to_converge(&attempt->demand, simulation->state.step + 1, attempt->found.error);
}

/* Under a tolerance, a step that is too long is taken back, and tried again. Returns the length
 * that the next should have, or 0 if there is no tolerance. */
static double take_stages_until_accepted(Simulation *simulation, Attempt *attempt,
                                         HeatAccount *account) {
  const Problem *problem = simulation->problem;
  const Conduction *heat = &simulation->heat;
  TealeafState trial = simulation->state;
  trial.next_timestep = trial.next_timestep > 0 ? trial.next_timestep : problem->mesh.timestep;
  for (;;) {
    const bool converged = take_stages(simulation, attempt, account);
    if (converged && !schedule_adapts(problem))
      return 0;
    const TealeafRange range =
        range_joined(range_joined(attempt->demand.earlier, attempt->found.range),
                     surfaces_temperatures_ever(&heat->surfaces));
    const double excess =
        converged ? time_error_excess(heat, trial.time, simulation->stride, range) : HUGE_VAL;
    trial.next_timestep = next_timestep(simulation->stride, trial.next_timestep, excess);
    if (excess <= 1)
      return trial.next_timestep;
    take_back(simulation);
    if (!schedule_adapts(problem) ||
        trial.next_timestep < SHORTEST_SHARE * fmax(trial.time, problem->mesh.timestep))
      fail_to_step(simulation, attempt, converged);
    simulation->stride = schedule_stride(problem, &trial, simulation->origin);
    attempt->solves.result.seconds +=
        simulation_set_stage(simulation, stage_of(problem, trial.time, simulation->stride, 0));
  }
}

/* ---- After it ---- */

static void advance_state(Simulation *simulation, const Attempt *attempt) {
  const Conduction *heat = &simulation->heat;
  TealeafState *state = &simulation->state;
  const bool is_whole = simulation->stride.length == heat->mesh->timestep;
  const bool keeps_a = is_whole && !conduction_is_nonlinear(heat) && !heat->surfaces.leaks_vary;
  const Spectrum spectrum = keeps_a ? simulation->system.spectrum : (Spectrum){0, 0};
  state->step += 1;
  state->time = simulation->stride.end;
  if (!is_whole)
    simulation->origin = moment_of(state);
  state->lowest_eigenvalue =
      simulation->system.has_dropped_blocks ? HAS_DROPPED_BLOCKS : spectrum.lowest;
  state->highest_eigenvalue = spectrum.highest;
  if (heat->mesh->is_steady)
    state->error_sum = state->error_sum_in_doubt = 0;
  else
    state->heat_added += simulation->stride.length * attempt->net_flow;
  state->error_sum += heat->unit * attempt->bound;
  state->error_sum_in_doubt += heat->unit * attempt->found.error;
  simulation->range =
      range_scaled(range_joined(attempt->demand.earlier, attempt->found.range), heat->unit);
  if (!isfinite(attempt->net_flow) || !isfinite(state->heat_added))
    fail(heat->system->context, TEALEAF_FAILED,
         "the heat flows overflow double precision; use larger units");
}

static void record_result(Simulation *simulation, const Attempt *attempt) {
  const Conduction *heat = &simulation->heat;
  TealeafResult *result = &simulation->result;
  *result = attempt->solves.result;
  result->timestep = simulation->stride.length;
  result->seconds += simulation->seconds_preparing;
  result->error_bound =
      share_of(simulation->state.error_sum, heat->unit * range_magnitude(attempt->found.range));
  result->heat_made = simulation->account.made;
  for (int n = 0; n < heat->surfaces.listed && heat->surfaces.of[n].opening.side >= 0; n++)
    result->heat_flow[heat->surfaces.of[n].opening.side] = simulation->account.flows.of[n];
}

static void note_overrun(const Simulation *simulation) {
  const Problem *problem = simulation->problem;
  if (problem->last_step == LAST_STEP_AUTO &&
      schedule_overran(problem, moment_of(&simulation->state)))
    note(simulation->system.context,
         "the time step does not divide end_time, so the run passes %g and ends at %g, as other "
         "TeaLeaf codes do. tl_last_step=short would end it on time",
         problem->end_time, simulation->state.time);
}

/* Each kind of notice is given once in a run. */
static void tell_of_step(Simulation *simulation, const Demand *demand, const Accuracy *found) {
  const Solve *solve = demand->solve;
  const Doubt doubt = {simulation->state.step, error_so_far(simulation),
                       flow_error_share(demand, found)};
  if (solve->result.extra_iterations > 0 && !simulation->has_told_of_extra_iterations) {
    note_extra_iterations(solve, doubt.step);
    simulation->has_told_of_extra_iterations = true;
  }
  if (ended_at_limit(solve) && !simulation->has_told_of_limit) {
    tell_of_limit(solve, doubt.step);
    simulation->has_told_of_limit = true;
  }
  /* A step may overspend its share of the error, so long as the run does not. */
  if (found->outcome == IS_RIGHT ||
      (doubt.error <= MOST_ERROR && doubt.flow_error <= MOST_FLOW_ERROR))
    return;
  simulation->is_spoilt = accuracy_has_failed(found);
  if (simulation->is_spoilt)
    fail_by_doubt(demand, found->outcome, doubt);
  if (!simulation->has_warned_of_error)
    warn_of_doubt(solve, doubt);
  simulation->has_warned_of_error = true;
}

void time_step_take(Simulation *simulation) {
  const Conduction *heat = &simulation->heat;
  if (!simulation->is_ready)
    time_step_prepare(simulation);
  if (operator_is_stored(heat->a)) /* a plain operator's b is that copy */
    field_copy(&heat->a->grid, DOUBLES, heat->previous, 1, heat->u);
  Attempt attempt = {0};
  HeatAccount account;
  simulation->spectrum_before = simulation->system.spectrum;
  simulation->is_stepping = true;
  simulation->state.next_timestep = take_stages_until_accepted(simulation, &attempt, &account);
  simulation->is_stepping = false;

  simulation->account = account;
  advance_state(simulation, &attempt);
  record_result(simulation, &attempt);
  tell_of_step(simulation, &attempt.demand, &attempt.found);
  note_overrun(simulation);
  time_step_prepare(simulation);
}
