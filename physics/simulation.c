#include "physics/simulation.h"

#include <float.h>
#include <stdlib.h>

#include "comms/ranks.h"
#include "physics/integrator.h"
#include "physics/ranges.h"
#include "physics/remedy.h"
#include "solvers/system.h"
#include "src/base/bands.h"
#include "src/base/memory.h"
#include "src/device/arrays.h"
#include "src/device/profile.h"
#include "src/device/timing.h"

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
  field_download(grid, field, box, values);
  for (int64_t n = 0, cells = box_cells(box); unit != 1 && n < cells; n++)
    values[n] *= unit;
}

void simulation_start(Simulation *simulation, Context *context, const Layout *layout,
                      const Origins *origins) {
  const Problem *problem = simulation->problem;
  System *system = &simulation->system;
  simulation->mesh = mesh_swapped(&problem->mesh, layout->swap);
  *system = (System){.context = context,
                     .settings = problem->solver,
                     .layout = layout,
                     .a = conduction_operator(problem, &simulation->mesh, origins)};
  const bool is_stored = operator_is_stored(&system->a);
  system_create(system, is_stored + conduction_fields(problem, &system->a, origins));
  simulation->corrector.own.system = system;

  Conduction *heat = &simulation->heat;
  simulation->stride = schedule_stride(problem, &simulation->state, simulation->origin);
  const double largest = conduction_load(heat, problem, &simulation->mesh, system, origins,
                                         stage_of(problem, 0, simulation->stride, 0));
  simulation->is_ready = true;
  simulation->b = is_stored ? field_create(&system->a.grid, DOUBLES) : heat->previous;
  conduction_set_unit(heat, bring_into_range(&system->a.grid, heat->u, largest, "temperature"));
  simulation->range = range_scaled(range_joined(body_range(&heat->extremes, &heat->body, heat->u),
                                                surfaces_temperatures(&heat->surfaces)),
                                   heat->unit);
  device_wait(context);
}

double simulation_set_stage(Simulation *simulation, Stage stage) {
  System *system = &simulation->system;
  const double began = device_seconds(system->context);
  if (conduction_set_stage(&simulation->heat, stage)) {
    system->spectrum = (Spectrum){0, 0};
    system_reset(system);
    corrector_refresh(&simulation->corrector);
    device_wait(system->context);
  }
  return device_seconds(system->context) - began;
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

/* However small its residual is already, a solve must still show how far off the last one was. */
static double eps_going_on(Solve *solve, System *system, double first_residual) {
  const double least_reduction = 1e-3, eps = system->settings.eps;
  solve->system = system;
  const double residual = solve->unit * sqrt(solve_residual(solve));
  return fmax(eps, fmin(eps * first_residual / residual, least_reduction));
}

/* The profile and the counts of work run for the solve alone, until its rule or its limit. */
static void solve_by_the_rule(Simulation *simulation, Solve *solve, double first_residual) {
  System *system = &simulation->system;
  Context *context = system->context;
  const SolverSettings *settings = &system->settings;
  const Conduction *heat = &simulation->heat;
  TealeafResult *result = &solve->result;
  solve->stop = (Stop){settings->stop, settings->eps, settings->fixed_iterations};
  solve->observer = &simulation->observer;
  release(solve->observer->history);
  simulation->result.history = solve->observer->history = NULL;
  simulation->result.history_length = solve->observer->history_length = 0;
  ranks_agree(context);

  timing_open(context, simulation->problem->profiler_on);
  double began = device_seconds(context);
  if (simulation->is_stepping)
    conduction_right_hand_side(heat, solve->starts_from_b ? heat->u : heat->previous,
                               system->a.grid.tile, solve->b);
  if (first_residual > 0 && settings->stop == STOP_RELATIVE && !system->method->measure_is_linear)
    solve->stop.eps = eps_going_on(solve, system, first_residual);
  allow_interruption(context); /* simulation_undo() now has all that it needs */
  Progress progress = system_solve(system, solve);
  result->seconds = device_seconds(context) - began;
  timing_close(context);
  if (progress == BROKEN_DOWN)
    fail_by_breakdown(context, result);
  result->history = solve->observer->history;
  result->history_length = solve->observer->history_length;
}

Accuracy simulation_solve_accurately(Simulation *simulation, Solve *solve, const Demand *demand,
                                     double first_residual) {
  Context *context = simulation->system.context;
  TealeafResult *result = &solve->result;
  solve_by_the_rule(simulation, solve, first_residual);
  const Accuracy found = accuracy_reach(demand, &simulation->corrector);
  forbid_interruption(context);
  if (!isfinite(solve->unit * range_magnitude(found.range)))
    fail(context, TEALEAF_FAILED, "the answer overflows double precision; use larger units");

  result->true_residual = solve->initial_rr > 0 ? found.residual.norm / sqrt(solve->initial_rr) : 0;
  result->extra_multigrid_iterations = found.extra_iterations[BY_MULTIGRID];
  result->extra_iterations =
      found.extra_iterations[BY_OWN_METHOD] + found.extra_iterations[BY_MULTIGRID];
  result->seconds += found.extra_seconds;
  result->solves = 1;
  return found;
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
  simulation->is_ready &= !simulation->is_stepping;
  simulation->is_stepping = false;
  device_wait(context);
}

/* ---- A right-hand side of the caller's own ---- */

/* Returns its largest magnitude. */
static double load_b(const Simulation *simulation, const double *b) {
  const Operator *a = &simulation->system.a;
  const Grid *grid = &a->grid;
  const Box tile = grid_users_tile(grid);
  field_upload(grid, simulation->b, tile, b);
  double largest = range_magnitude(extremes_of(&simulation->heat.extremes, simulation->b));
  for (int number = 0; !isfinite(largest) && number < band_count(tile); number++)
    require_values(grid, a->axes, simulation->b, band_of(tile, number), "b", ANY_FINITE_VALUE);
  ranks_max(grid->context, &largest, 1);
  return largest;
}

void simulation_solve(Simulation *simulation, const double *b, double *x) {
  System *system = &simulation->system;
  const Grid *grid = &system->a.grid;
  const double largest = load_b(simulation, b);
  if (!simulation->x)
    simulation->x = field_create(grid, DOUBLES);
  field_clear(grid, DOUBLES, simulation->x);
  Solve solve = {.x = simulation->x, .b = simulation->b};
  solve.unit = bring_into_range(grid, solve.b, largest, "entry of b");

  if (system->a.has_gaps) { /* an inert cell's x is its b, which no solver need then look at */
    body_add(&simulation->heat.body, QUANTITY_IS_INERT, 1, grid, grid->tile, DOUBLES, solve.x);
    device_launch(grid->context, LAUNCH(grid, multiply, 0, .by = solve.b, .v = solve.x));
  }

  const Demand demand = {.solve = &solve,
                         .heat = &simulation->heat,
                         .earlier = EMPTY_RANGE,
                         .portions = 1,
                         .steps_left = 1};
  simulation->spectrum_before = system->spectrum;
  const Accuracy found = simulation_solve_accurately(simulation, &solve, &demand, 0);
  system->spectrum = simulation->spectrum_before;
  solve.result.error_bound = share_of(accuracy_bound(&found), range_magnitude(found.range));
  simulation->result = solve.result;

  const Doubt doubt = {.error = error_share(found.error, found.range, 1)};
  if (solve.result.extra_iterations > 0)
    note_extra_iterations(&solve, 0);
  if (ended_at_limit(&solve))
    tell_of_limit(&solve, 0);
  if (doubt.error > MOST_ERROR && accuracy_has_failed(&found))
    fail_by_doubt(&demand, found.outcome, doubt);
  if (doubt.error > MOST_ERROR)
    warn_of_doubt(&solve, doubt);
  read_scaled(grid, solve.x, solve.unit, grid_users_tile(grid), x);
}

/* ---- Reading ---- */

void simulation_read(const Simulation *simulation, TealeafField field, Box box, double *values) {
  const Conduction *heat = &simulation->heat;
  const Grid *grid = &simulation->system.a.grid;
  if (field == TEALEAF_RIGHT_HAND_SIDE) {
    conduction_right_hand_side(heat, heat->u, box_swapped(box, grid->swap), simulation->b);
    read_scaled(grid, simulation->b, heat->unit, box, values);
  } else if (field == TEALEAF_TEMPERATURE || field == TEALEAF_ENERGY) {
    read_scaled(grid, heat->u, heat->unit, box, values);
  } else {
    read_material(heat, simulation->state.time, field, box, values);
  }
  if (field != TEALEAF_ENERGY)
    return;
  double *density = allocate(grid->context, box_cells(box), sizeof *density);
  read_material(heat, simulation->state.time, TEALEAF_DENSITY, box, density);
  bool is_finite = true;
  for (int64_t n = 0, cells = box_cells(box); n < cells; n++)
    is_finite &= isfinite(values[n] /= density[n]);
  release(density);
  if (!is_finite)
    fail(grid->context, TEALEAF_BAD_INPUT, "the energy overflows double precision");
}
