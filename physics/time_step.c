#include "physics/time_step.h"

#include "physics/heat_flows.h"
#include "physics/remedy.h"

/* Multigrid carries no eigenvalues, so in their place the state says if it has dropped its blocks.
 */
static const double HAS_DROPPED_BLOCKS = -1;

void time_step_prepare(Simulation *simulation) {
  const double timestep = schedule_timestep(simulation->problem, moment_of(&simulation->state));
  if (timestep == simulation->heat.timestep)
    return;
  conduction_set_timestep(&simulation->heat, timestep);
  corrector_refresh(&simulation->corrector);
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
                     simulation->heat.timestep == simulation->problem->mesh.timestep;
  simulation->system.spectrum = holds ? spectrum : (Spectrum){0, 0};
  if (simulation->system.settings.solver->traits & HAS_LEVELS)
    simulation->system.has_dropped_blocks |= state.lowest_eigenvalue == HAS_DROPPED_BLOCKS;
  simulation->has_warned_of_error = error_so_far(simulation) > MOST_ERROR;
  if (simulation->has_warned_of_error)
    warn_of_inherited_error(simulation->system.context, error_so_far(simulation));
}

/* A steady solve owes nothing to the one before, nor to its first guess. */
static Demand demand_of_step(const Simulation *simulation, const Solve *solve) {
  const Conduction *heat = &simulation->heat;
  const TealeafState *state = &simulation->state;
  const TealeafRange range = range_scaled(simulation->range, 1 / heat->unit);
  Demand demand = {.solve = solve,
                   .heat = heat,
                   .earlier = side_temperatures(heat),
                   .largest_ever = range_magnitude(range),
                   .steps_left = 1};
  if (heat->mesh->is_steady)
    return demand;
  demand.earlier = range;
  demand.earlier_error = state->error_sum_in_doubt / heat->unit;
  heat_flows(heat, demand.flows_before);
  demand.steps_taken = state->step;
  demand.steps_left = schedule_last_step(simulation->problem, moment_of(state)) - state->step;
  demand.has_warned = simulation->has_warned_of_error;
  return demand;
}

static void advance_state(Simulation *simulation, const Demand *demand, const Accuracy *found) {
  const Conduction *heat = &simulation->heat;
  TealeafState *state = &simulation->state;
  const Spectrum spectrum = simulation->system.spectrum;
  state->step += 1;
  state->lowest_eigenvalue = state->highest_eigenvalue = 0;
  if (heat->timestep == heat->mesh->timestep) {
    state->time =
        simulation->origin.time + (state->step - simulation->origin.step) * heat->timestep;
    state->lowest_eigenvalue = spectrum.lowest;
    state->highest_eigenvalue = spectrum.highest;
  } else {
    state->time = simulation->problem->end_time;
    simulation->origin = moment_of(state);
  }
  if (simulation->system.has_dropped_blocks)
    state->lowest_eigenvalue = HAS_DROPPED_BLOCKS;
  if (heat->mesh->is_steady)
    state->error_sum = state->error_sum_in_doubt = 0;
  state->error_sum += heat->unit * accuracy_bound(found);
  state->error_sum_in_doubt += heat->unit * found->error;
  simulation->range = range_scaled(range_joined(demand->earlier, found->range), heat->unit);
}

static void account_for_heat(Simulation *simulation, const Accuracy *found, TealeafResult *result) {
  const Conduction *heat = &simulation->heat;
  const Mesh *mesh = heat->mesh;
  const bool is_at_rest = mesh->is_steady && heat->heat_moved == 0 && !mesh_sides_drive_heat(mesh);
  const bool is_resolved = is_at_rest || found->flows_are_resolved;
  double net = result->heat_made = heat->heat_made;
  for (int side = 0; side < SIDES; side++) {
    const double flow = is_at_rest ? 0 : heat->unit * found->flows[side];
    result->heat_flow[side_swapped(side, heat->a->grid.swap)] =
        is_resolved || !heat->a->leaks[side] ? flow : NAN;
    net += flow;
  }
  if (!mesh->is_steady)
    simulation->state.heat_added += heat->timestep * net;
  if (!isfinite(net) || !isfinite(simulation->state.heat_added))
    fail(heat->system->context, TEALEAF_FAILED,
         "the heat flows overflow double precision; use larger units");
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
  const bool is_stored = operator_is_stored(heat->a);
  Solve solve = {.x = heat->u, .b = simulation->b, .starts_from_b = !is_stored, .unit = heat->unit};
  const Demand demand = demand_of_step(simulation, &solve);
  if (is_stored)
    field_copy(&heat->a->grid, DOUBLES, heat->previous, 1, heat->u);
  simulation->is_stepping = true;
  const Accuracy found = simulation_solve_accurately(simulation, &solve, &demand);
  simulation->is_stepping = false;

  advance_state(simulation, &demand, &found);
  TealeafResult *result = &solve.result;
  result->timestep = heat->timestep;
  result->error_bound =
      share_of(simulation->state.error_sum, heat->unit * range_magnitude(found.range));
  account_for_heat(simulation, &found, result);
  simulation->result = *result;
  tell_of_step(simulation, &demand, &found);
  note_overrun(simulation);
  time_step_prepare(simulation);
}
