#include "solvers/simulation.h"

#include <float.h>
#include <stdlib.h>

#include "comms/ranks.h"
#include "solvers/conduction.h"
#include "solvers/remedy.h"
#include "solvers/system.h"
#include "src/memory.h"
#include "src/profile.h"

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
                     .a = conduction_operator(&problem->mesh)};
  const int depth = system_create(system, 2);
  simulation->u = field_create(&system->a.grid, DOUBLES);
  simulation->old_u = field_create(&system->a.grid, DOUBLES);
  simulation->examiner = examiner_create(system);
  double largest = conduction_load(system, depth, problem->mesh.conductivity, cells, simulation->u);
  simulation->unit = bring_into_range(&system->a.grid, simulation->u, largest, "temperature");
  device_wait(context);
}

static double share(double part, double whole) { return part == 0 ? 0 : part / whole; }

void simulation_resume(Simulation *simulation, TealeafState state) {
  Spectrum spectrum = {state.lowest_eigenvalue, state.highest_eigenvalue};
  if (!(spectrum.lowest > 0 && spectrum.lowest < spectrum.highest && isfinite(spectrum.highest)))
    spectrum = (Spectrum){0, 0};
  simulation->system.spectrum = spectrum;
  simulation->state = state;
  double largest = simulation->unit * examiner_largest(&simulation->examiner, simulation->u);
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

  profile_start(context->profile, simulation->problem->profiler_on);
  double began = seconds_now();
  Progress progress = system_solve(system, solve);
  result->seconds = seconds_now() - began;
  profile_stop(context->profile);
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

TealeafResult simulation_step(Simulation *simulation) {
  const System *system = &simulation->system;
  const double unit = simulation->unit, harmless = harmless_step_error(simulation);
  Solve solve = {.x = simulation->u, .b = simulation->old_u, .starts_from_b = true, .unit = unit};
  const Examination found = solve_and_examine(simulation, &solve, harmless);
  TealeafResult *result = &solve.result;

  TealeafState *state = &simulation->state;
  state->step += 1;
  state->time += simulation->problem->mesh.timestep;
  state->lowest_eigenvalue = system->spectrum.lowest;
  state->highest_eigenvalue = system->spectrum.highest;
  state->error_sum += unit * found.largest_residual;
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
    warn_of_error(&solve, state->step, simulation->problem->mesh.timestep,
                  harmless * unit * found.largest_x / simulation->largest_initial_residual);
    simulation->has_warned_of_error = true;
  }
  return *result;
}

static double largest_given(Context *context, Box tile, const double *b) {
  double largest = 0;
  for (int64_t n = 0, cells = box_cells(tile); n < cells; n++) {
    if (!isfinite(b[n]))
      fail(context, TEALEAF_BAD_INPUT, "b[%d, %d] is %g; it must be finite",
           tile.lo[Y] + (int)(n / box_width(tile)), tile.lo[X] + (int)(n % box_width(tile)), b[n]);
    largest = fabs(b[n]) > largest ? fabs(b[n]) : largest;
  }
  ranks_max(context, &largest, 1);
  return largest;
}

TealeafResult simulation_solve(Simulation *simulation, const double *b, double *x) {
  System *system = &simulation->system;
  const Grid *grid = &system->a.grid;
  double largest = largest_given(system->context, grid->tile, b);
  if (!simulation->x)
    simulation->x = field_create(grid, DOUBLES);
  Solve solve = {.x = simulation->x, .b = simulation->old_u};
  field_write(grid, solve.b, grid->tile, b);
  solve.unit = bring_into_range(grid, solve.b, largest, "entry of b");

  const Spectrum spectrum = system->spectrum;
  const double harmless = MOST_ERROR / 4;
  const Examination found = solve_and_examine(simulation, &solve, harmless);
  system->spectrum = spectrum;
  read_scaled(grid, solve.x, solve.unit, grid->tile, x);

  TealeafResult *result = &solve.result;
  result->error_bound = share(found.largest_residual, found.largest_x);
  if (!result->converged && !solve.stop.is_fixed)
    warn(system->context,
         "the solve stopped at the limit of %d iterations with an error of %.1e, and eps is %g",
         system->settings.max_iterations, result->residual, solve.stop.eps);
  if (share(found.in_doubt, found.largest_x) > MOST_ERROR)
    warn_of_error(&solve, 0, simulation->problem->mesh.timestep,
                  harmless * solve.unit * found.largest_x / result->initial_residual);
  return *result;
}

void simulation_read(const Simulation *simulation, TealeafField field, Box box, double *values) {
  const Operator *a = &simulation->system.a;
  const Conductivity conductivity = simulation->problem->mesh.conductivity;
  if (field == TEALEAF_DENSITY) {
    conduction_read_density(a, conductivity, box, values);
    return;
  }
  read_scaled(&a->grid, simulation->u, simulation->unit, box, values);
  if (field == TEALEAF_TEMPERATURE)
    return;
  double *density = allocate(a->grid.context, box_cells(box), sizeof *density);
  conduction_read_density(a, conductivity, box, density);
  for (int64_t n = 0, cells = box_cells(box); n < cells; n++)
    values[n] /= density[n];
  release(density);
}
