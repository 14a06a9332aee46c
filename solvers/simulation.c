#include "solvers/simulation.h"

#include <float.h>
#include <stdlib.h>

#include "comms/ranks.h"
#include "solvers/heat_flows.h"
#include "solvers/remedy.h"
#include "solvers/system.h"
#include "src/memory.h"
#include "src/profile.h"
#include "src/timing.h"

/* Within 2 to this power, squares and their sums have room to spare, and nothing is scaled. */
enum { MOST_UNSCALED_EXPONENT = 40 };

/* Scales a field whose largest magnitude is given, and returns its unit. */
static double bring_into_range(const Grid *grid, double *field, double largest, const char *what) {
  if (largest > 0 && !isnormal(largest))
    fail(grid->context, TEALEAF_BAD_INPUT, "the largest %s, %g, is too small for double precision",
         what, largest);
  if (largest == 0 || abs(ilogb(largest)) <= MOST_UNSCALED_EXPONENT)
    return 1;
  double unit = ldexp(1, min_int(ilogb(largest), DBL_MAX_EXP - 2));
  field_rescale(grid, field, 1 / unit, 0);
  return unit;
}

static void read_scaled(const Grid *grid, double *field, double unit, Box box, double *values) {
  field_read(grid, field, box, values);
  for (int64_t n = 0, cells = box_cells(box); unit != 1 && n < cells; n++)
    values[n] *= unit;
}

/* A is always that of the next step, which only the last step's length can change. */
static void prepare_next_step(Simulation *simulation) {
  const double timestep = schedule_timestep(simulation->problem, moment_of(&simulation->state));
  if (timestep == simulation->heat.timestep)
    return;
  conduction_set_timestep(&simulation->heat, timestep);
  corrector_refresh(&simulation->corrector);
}

void simulation_start(Simulation *simulation, Context *context, const Layout *layout,
                      CellSource cells) {
  const Problem *problem = simulation->problem;
  System *system = &simulation->system;
  *system = (System){.context = context,
                     .settings = problem->solver,
                     .layout = layout,
                     .a = conduction_operator(&problem->mesh, cells.materials)};
  const bool is_stored = operator_is_stored(&system->a);
  system_create(system, is_stored + conduction_fields(&system->a));
  simulation->examiner = examiner_create(system);
  simulation->corrector.own.system = system;

  Conduction *heat = &simulation->heat;
  const double largest = conduction_load(heat, &problem->mesh, system, cells);
  simulation->b = is_stored ? field_create(&system->a.grid, DOUBLES) : heat->previous;
  heat->unit = bring_into_range(&system->a.grid, heat->u, largest, "temperature");
  heat->side_conductance = side_conductance(heat);
  simulation->range = range_scaled(
      range_joined(examiner_range(&simulation->examiner, heat->u), side_temperatures(heat)),
      heat->unit);
  prepare_next_step(simulation);
  device_wait(context);
}

static double share(double part, double whole) { return part == 0 ? 0 : part / whole; }

/* The errors of the steps so far, as a share of the range. */
static double error_so_far(const Simulation *simulation) {
  const TealeafState *state = &simulation->state;
  const double unit = simulation->heat.unit;
  return error_share(state->error_sum_in_doubt / unit, range_scaled(simulation->range, 1 / unit),
                     state->step);
}

void simulation_resume(Simulation *simulation, TealeafState state) {
  simulation->state = state;
  const bool is_regular =
      schedule_is_regular(simulation->problem->mesh.timestep, moment_of(&state));
  simulation->origin = is_regular ? (Moment){0, 0} : moment_of(&state);
  prepare_next_step(simulation);
  const Spectrum spectrum = {state.lowest_eigenvalue, state.highest_eigenvalue};
  const bool holds = spectrum.lowest > 0 && spectrum.lowest < spectrum.highest &&
                     isfinite(spectrum.highest) &&
                     simulation->heat.timestep == simulation->problem->mesh.timestep;
  simulation->system.spectrum = holds ? spectrum : (Spectrum){0, 0};
  simulation->has_warned_of_error = error_so_far(simulation) > MOST_ERROR;
  if (simulation->has_warned_of_error)
    warn_of_inherited_error(simulation->system.context, error_so_far(simulation));
}

static _Noreturn void fail_by_breakdown(Context *context, const TealeafResult *result) {
  if (!isfinite(result->initial_residual))
    fail(context, TEALEAF_FAILED,
         "the residual overflows double precision: the time step, or a conductivity, is too large "
         "for these cells");
  fail(context, TEALEAF_FAILED, "the solver broke down after %d iterations: its residual %s",
       result->iterations,
       result->switched            ? "grows whatever the bounds. Try CG or multigrid"
       : isfinite(result->measure) ? "is no longer positive"
                                   : "is not finite");
}

/* The profile and the counts of work run for the solve alone, until its rule or its limit. */
static void solve_by_the_rule(Simulation *simulation, Solve *solve) {
  System *system = &simulation->system;
  Context *context = system->context;
  const SolverSettings *settings = &system->settings;
  TealeafResult *result = &solve->result;
  solve->stop = (Stop){settings->stop, settings->eps, settings->fixed_iterations};
  solve->observer = &simulation->observer;
  release(solve->observer->history);
  simulation->result.history = solve->observer->history = NULL;
  simulation->result.history_length = solve->observer->history_length = 0;
  ranks_agree(context);

  timing_open(context, simulation->problem->profiler_on);
  double began = seconds_now();
  if (simulation->is_stepping)
    conduction_right_hand_side(&simulation->heat, system->a.grid.tile, solve->b);
  allow_interruption(context); /* only now is all kept that simulation_undo() needs */
  Progress progress = system_solve(system, solve);
  result->seconds = seconds_now() - began;
  timing_close(context);
  if (progress == BROKEN_DOWN)
    fail_by_breakdown(context, result);
  result->history = solve->observer->history;
  result->history_length = solve->observer->history_length;
}

/* `solve` is the demand's. */
static Accuracy solve_accurately(Simulation *simulation, Solve *solve, const Demand *demand) {
  Context *context = simulation->system.context;
  TealeafResult *result = &solve->result;
  simulation->spectrum_before = simulation->system.spectrum;
  solve_by_the_rule(simulation, solve);
  const Accuracy found = accuracy_reach(demand, &simulation->examiner, &simulation->corrector);
  forbid_interruption(context);
  if (!isfinite(solve->unit * range_magnitude(found.range)))
    fail(context, TEALEAF_FAILED, "the answer overflows double precision; use larger units");

  result->true_residual = solve->initial_rr > 0 ? found.residual.norm / sqrt(solve->initial_rr) : 0;
  result->extra_multigrid_iterations = found.extra_iterations[BY_MULTIGRID];
  result->extra_iterations =
      found.extra_iterations[BY_OWN_METHOD] + found.extra_iterations[BY_MULTIGRID];
  result->seconds += found.extra_seconds;
  return found;
}

/* A steady solve has no bound, and gives its estimate. */
static double bound_of(const Accuracy *found) {
  return isfinite(found->residual.bound) ? found->residual.bound : found->error;
}

static bool has_failed(const Accuracy *found) {
  return found->outcome == LACKS_MEMORY || found->outcome == CANNOT_BE_RIGHT;
}

static bool stopped_at_limit(const Solve *solve) {
  return !solve->result.converged && !solve->stop.is_fixed && solve->result.extra_iterations == 0;
}

/* ---- A step ---- */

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
  if (heat->mesh->is_steady)
    state->error_sum = state->error_sum_in_doubt = 0;
  state->error_sum += heat->unit * bound_of(found);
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
    result->heat_flow[side] = is_resolved || !heat->a->leaks[side] ? flow : NAN;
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
  if (stopped_at_limit(solve) && !simulation->has_told_of_limit) {
    tell_of_limit(solve, doubt.step);
    simulation->has_told_of_limit = true;
  }
  /* A step may overspend its share of the error, so long as the run does not. */
  if (found->outcome == IS_RIGHT ||
      (doubt.error <= MOST_ERROR && doubt.flow_error <= MOST_FLOW_ERROR))
    return;
  simulation->is_spoilt = has_failed(found);
  if (simulation->is_spoilt)
    fail_by_doubt(demand, found->outcome, doubt);
  if (!simulation->has_warned_of_error)
    warn_of_doubt(solve, doubt);
  simulation->has_warned_of_error = true;
}

void simulation_step(Simulation *simulation) {
  const Conduction *heat = &simulation->heat;
  const bool is_stored = operator_is_stored(heat->a);
  Solve solve = {.x = heat->u, .b = simulation->b, .starts_from_b = !is_stored, .unit = heat->unit};
  const Demand demand = demand_of_step(simulation, &solve);
  if (is_stored)
    field_copy(&heat->a->grid, DOUBLES, heat->previous, 1, heat->u);
  simulation->is_stepping = true;
  const Accuracy found = solve_accurately(simulation, &solve, &demand);
  simulation->is_stepping = false;

  advance_state(simulation, &demand, &found);
  TealeafResult *result = &solve.result;
  result->timestep = heat->timestep;
  result->error_bound =
      share(simulation->state.error_sum, heat->unit * range_magnitude(found.range));
  account_for_heat(simulation, &found, result);
  simulation->result = *result;
  tell_of_step(simulation, &demand, &found);
  note_overrun(simulation);
  prepare_next_step(simulation);
}

void simulation_undo(Simulation *simulation) {
  System *system = &simulation->system;
  Context *context = system->context;
  const Conduction *heat = &simulation->heat;
  allocate_for(context, NULL);
  context->is_muted = false;
  if (context->profile->is_timing)
    timing_close(context);
  system_reset(system);
  corrector_refresh(&simulation->corrector);
  system->spectrum = simulation->spectrum_before;
  if (simulation->is_stepping)
    field_copy(&heat->a->grid, DOUBLES, heat->u, 1, heat->previous);
  simulation->is_stepping = false;
  device_wait(context);
}

/* ---- A right-hand side of the caller's own ---- */

static double largest_given(const Operator *a, const double *b) {
  Context *context = a->grid.context;
  const Box tile = a->grid.tile;
  double largest = 0;
  for (int64_t n = 0, cells = box_cells(tile); n < cells; n++) {
    if (!isfinite(b[n]))
      fail(context, TEALEAF_BAD_INPUT, "b%s is %g; it must be finite",
           cell_name(tile, n, a->axes).text, b[n]);
    largest = fabs(b[n]) > largest ? fabs(b[n]) : largest;
  }
  ranks_max(context, &largest, 1);
  return largest;
}

void simulation_solve(Simulation *simulation, const double *b, double *x) {
  System *system = &simulation->system;
  const Grid *grid = &system->a.grid;
  double largest = largest_given(&system->a, b);
  if (!simulation->x)
    simulation->x = field_create(grid, DOUBLES);
  field_clear(grid, DOUBLES, simulation->x);
  Solve solve = {.x = simulation->x, .b = simulation->b};
  field_write(grid, solve.b, grid->tile, b);
  solve.unit = bring_into_range(grid, solve.b, largest, "entry of b");

  const Demand demand = {.solve = &solve, .earlier = EMPTY_RANGE, .steps_left = 1};
  const Accuracy found = solve_accurately(simulation, &solve, &demand);
  system->spectrum = simulation->spectrum_before;
  solve.result.error_bound = share(bound_of(&found), range_magnitude(found.range));
  simulation->result = solve.result;

  const Doubt doubt = {.error = error_share(found.error, found.range, 1)};
  if (solve.result.extra_iterations > 0)
    note_extra_iterations(&solve, 0);
  if (stopped_at_limit(&solve))
    tell_of_limit(&solve, 0);
  if (doubt.error > MOST_ERROR && has_failed(&found))
    fail_by_doubt(&demand, found.outcome, doubt);
  if (doubt.error > MOST_ERROR)
    warn_of_doubt(&solve, doubt);
  read_scaled(grid, solve.x, solve.unit, grid->tile, x);
}

/* ---- Reading ---- */

void simulation_read(const Simulation *simulation, TealeafField field, Box box, double *values) {
  const Conduction *heat = &simulation->heat;
  const Grid *grid = &simulation->system.a.grid;
  if (field == TEALEAF_RIGHT_HAND_SIDE) {
    conduction_right_hand_side(heat, box, simulation->b);
    read_scaled(grid, simulation->b, heat->unit, box, values);
  } else if (field == TEALEAF_TEMPERATURE || field == TEALEAF_ENERGY) {
    read_scaled(grid, heat->u, heat->unit, box, values);
  } else {
    conduction_read(heat, field, box, values);
  }
  if (field != TEALEAF_ENERGY)
    return;
  double *density = allocate(grid->context, box_cells(box), sizeof *density);
  conduction_read(heat, TEALEAF_DENSITY, box, density);
  bool is_finite = true;
  for (int64_t n = 0, cells = box_cells(box); n < cells; n++)
    is_finite &= isfinite(values[n] /= density[n]);
  release(density);
  if (!is_finite)
    fail(grid->context, TEALEAF_BAD_INPUT, "the energy overflows double precision");
}
