#include "solvers/simulation.h"

#include <float.h>
#include <stdlib.h>

#include "comms/ranks.h"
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

void simulation_start(Simulation *simulation, Context *context, const Layout *layout,
                      CellSource cells) {
  const Problem *problem = simulation->problem;
  System *system = &simulation->system;
  *system = (System){.context = context,
                     .settings = problem->solver,
                     .layout = layout,
                     .a = conduction_operator(&problem->mesh, cells.materials)};
  const int depth = system_create(system, 1 + conduction_fields(&system->a));
  Conduction *heat = &simulation->heat;
  simulation->b = field_create(&system->a.grid, DOUBLES);
  simulation->examiner = examiner_create(system);
  const double largest = conduction_load(heat, &problem->mesh, system, depth, cells);
  heat->unit = bring_into_range(&system->a.grid, heat->u, largest, "temperature");
  device_wait(context);
}

static double share(double part, double whole) { return part == 0 ? 0 : part / whole; }

void simulation_resume(Simulation *simulation, TealeafState state) {
  Spectrum spectrum = {state.lowest_eigenvalue, state.highest_eigenvalue};
  if (!(spectrum.lowest > 0 && spectrum.lowest < spectrum.highest && isfinite(spectrum.highest)))
    spectrum = (Spectrum){0, 0};
  simulation->system.spectrum = spectrum;
  simulation->state = state;
  double largest =
      simulation->heat.unit * examiner_largest(&simulation->examiner, simulation->heat.u);
  simulation->has_warned_of_error = share(state.error_sum_in_doubt, largest) > MOST_ERROR;
  if (simulation->has_warned_of_error)
    warn_of_inherited_error(simulation->system.context, share(state.error_sum, largest));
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

/* The clock, the profile and the counts of work run for the solve alone. */
static Examination solve_and_examine(Simulation *simulation, Solve *solve, double harmless_share) {
  System *system = &simulation->system;
  Context *context = system->context;
  const SolverSettings *settings = &system->settings;
  TealeafResult *result = &solve->result;
  solve->stop = (Stop){settings->stop, settings->eps, settings->fixed_iterations};
  solve->observer = &simulation->observer;
  release(solve->observer->history);
  solve->observer->history = NULL;
  solve->observer->history_length = 0;
  ranks_agree(context);

  timing_open(context, simulation->problem->profiler_on);
  double began = seconds_now();
  if (solve->x == simulation->heat.u)
    conduction_right_hand_side(&simulation->heat, system->a.grid.tile, solve->b);
  Progress progress = system_solve(system, solve);
  result->seconds = seconds_now() - began;
  timing_close(context);
  if (progress == BROKEN_DOWN)
    fail_by_breakdown(context, result);

  Examination found = examine(&simulation->examiner, solve, harmless_share);
  if (!isfinite(found.residual_norm))
    fail(context, TEALEAF_FAILED, "the solver broke down: its answer is not finite");
  result->true_residual = solve->initial_rr > 0 ? found.residual_norm / sqrt(solve->initial_rr) : 0;
  result->history = solve->observer->history;
  result->history_length = solve->observer->history_length;
  return found;
}

/* An error of this share of the largest temperature in each step adds up to no warning. */
static double harmless_step_error(const Simulation *simulation) {
  double steps = fmax(problem_last_step(simulation->problem, 0, 0), 0.5 * simulation->state.step);
  return MOST_ERROR / 4 / fmin(steps, 1e6);
}

/* In a steady state, what enters must leave, but for the rounding of the temperatures at the sides.
 */
static void account_for_heat(Simulation *simulation, Solve *solve, double largest_x) {
  const Conduction *heat = &simulation->heat;
  TealeafResult *result = &solve->result;
  conduction_flows(heat, result->heat_flow);
  double net = result->heat_made = heat->heat_made, moved = heat->heat_moved;
  for (int side = 0; side < SIDES; side++) {
    net += result->heat_flow[side];
    moved += fabs(result->heat_flow[side]);
  }
  if (!heat->mesh->is_steady) {
    simulation->state.heat_added += heat->mesh->timestep * net;
    return;
  }
  const double rounding = ROUNDING_OF_X * largest_x * heat->unit * conduction_leakiness(heat);
  if (fabs(net) > MOST_ERROR * moved + rounding && !simulation->has_warned_of_error) {
    warn_of_imbalance(solve, heat->mesh, fabs(net) / moved);
    simulation->has_warned_of_error = true;
  }
}

TealeafResult simulation_step(Simulation *simulation) {
  const System *system = &simulation->system;
  const Mesh *mesh = &simulation->problem->mesh;
  const double unit = simulation->heat.unit, harmless = harmless_step_error(simulation);
  Solve solve = {.x = simulation->heat.u,
                 .b = simulation->b,
                 .starts_from_b = !operator_is_stored(&system->a),
                 .unit = unit};
  const Examination found = solve_and_examine(simulation, &solve, harmless);
  TealeafResult *result = &solve.result;

  TealeafState *state = &simulation->state;
  state->step += 1;
  state->time += mesh->timestep;
  state->lowest_eigenvalue = system->spectrum.lowest;
  state->highest_eigenvalue = system->spectrum.highest;
  /* A steady solve does not depend on the one before. */
  if (mesh->is_steady)
    state->error_sum = state->error_sum_in_doubt = 0;
  state->error_sum += unit * found.bound;
  state->error_sum_in_doubt += unit * found.in_doubt;
  result->error_bound = share(state->error_sum, unit * found.largest_x);
  simulation->largest_initial_residual =
      fmax(simulation->largest_initial_residual, result->initial_residual);

  if (!result->converged && !solve.stop.is_fixed && !simulation->has_warned_of_limit) {
    warn(system->context,
         "step %d stopped at the limit of %d iterations with an error of %.1e, and eps is %g",
         state->step, system->settings.max_iterations, result->residual, solve.stop.eps);
    simulation->has_warned_of_limit = true;
  }
  if (share(state->error_sum_in_doubt, unit * found.largest_x) > MOST_ERROR &&
      !simulation->has_warned_of_error) {
    warn_of_error(&solve, state->step, mesh,
                  harmless * unit * found.largest_x / simulation->largest_initial_residual);
    simulation->has_warned_of_error = true;
  }
  account_for_heat(simulation, &solve, found.largest_x);
  return *result;
}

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

TealeafResult simulation_solve(Simulation *simulation, const double *b, double *x) {
  System *system = &simulation->system;
  const Grid *grid = &system->a.grid;
  double largest = largest_given(&system->a, b);
  if (!simulation->x)
    simulation->x = field_create(grid, DOUBLES);
  field_clear(grid, DOUBLES, simulation->x);
  Solve solve = {.x = simulation->x, .b = simulation->b};
  field_write(grid, solve.b, grid->tile, b);
  solve.unit = bring_into_range(grid, solve.b, largest, "entry of b");

  const Spectrum spectrum = system->spectrum;
  const double harmless = MOST_ERROR / 4;
  const Examination found = solve_and_examine(simulation, &solve, harmless);
  system->spectrum = spectrum;
  read_scaled(grid, solve.x, solve.unit, grid->tile, x);

  TealeafResult *result = &solve.result;
  result->error_bound = share(found.bound, found.largest_x);
  if (!result->converged && !solve.stop.is_fixed)
    warn(system->context,
         "the solve stopped at the limit of %d iterations with an error of %.1e, and eps is %g",
         system->settings.max_iterations, result->residual, solve.stop.eps);
  if (share(found.in_doubt, found.largest_x) > MOST_ERROR)
    warn_of_error(&solve, 0, &simulation->problem->mesh,
                  harmless * solve.unit * found.largest_x / result->initial_residual);
  return *result;
}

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
  for (int64_t n = 0, cells = box_cells(box); n < cells; n++)
    values[n] /= density[n];
  release(density);
}
