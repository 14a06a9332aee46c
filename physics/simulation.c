#include "physics/simulation.h"

#include "comms/ranks.h"
#include "physics/integrator.h"
#include "physics/ranges.h"
#include "physics/units.h"
#include "solvers/system.h"
#include "src/base/memory.h"
#include "src/device/arrays.h"
#include "src/device/profile.h"
#include "src/device/timing.h"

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
  simulation->range = EMPTY_RANGE;
  simulation_choose_unit(simulation, largest);
  device_wait(context);
}

void simulation_choose_unit(Simulation *simulation, double largest) {
  Conduction *heat = &simulation->heat;
  conduction_set_unit(heat, bring_into_range(&heat->a->grid, heat->u, largest, "temperature"));
  const TealeafRange now = range_joined(body_range(&heat->extremes, &heat->body, heat->u),
                                        surfaces_temperatures(&heat->surfaces));
  simulation->range = range_joined(simulation->range, range_scaled(now, heat->unit));
}

void simulation_reset_solvers(Simulation *simulation) {
  simulation->system.spectrum = (Spectrum){0, 0};
  system_reset(&simulation->system);
  corrector_refresh(&simulation->corrector);
}

double simulation_set_stage(Simulation *simulation, Stage stage) {
  System *system = &simulation->system;
  const double began = device_seconds(system->context);
  if (conduction_set_stage(&simulation->heat, stage)) {
    simulation_reset_solvers(simulation);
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

/* However small its residual is already, a stage's solve must still show how far off the last one
 * was. */
static double eps_going_on(Solve *solve, System *system, double first_residual, bool is_stepping) {
  const double least_reduction = is_stepping ? 1e-3 : 2, eps = system->settings.eps;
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
    solve->stop.eps = eps_going_on(solve, system, first_residual, simulation->is_stepping);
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

/* ---- Reading ---- */

static void download_material(const Simulation *simulation, TealeafField field, Box box,
                              double *values) {
  const Conduction *heat = &simulation->heat;
  read_material(heat, simulation->state.time, field, box, heat->previous);
  field_download(&heat->a->grid, heat->previous, box, values);
}

void simulation_read(const Simulation *simulation, TealeafField field, Box box, double *values) {
  const Conduction *heat = &simulation->heat;
  const Grid *grid = &simulation->system.a.grid;
  if (field == TEALEAF_RIGHT_HAND_SIDE) {
    conduction_right_hand_side(heat, heat->u, box_swapped(box, grid->swap), simulation->b);
    read_scaled(grid, simulation->b, heat->unit, box, values);
  } else if (field == TEALEAF_TEMPERATURE || field == TEALEAF_ENERGY) {
    read_scaled(grid, heat->u, heat->unit, box, values);
  } else {
    download_material(simulation, field, box, values);
  }
  if (field != TEALEAF_ENERGY)
    return;
  double *density = allocate(grid->context, box_cells(box), sizeof *density);
  download_material(simulation, TEALEAF_DENSITY, box, density);
  bool is_finite = true;
  for (int64_t n = 0, cells = box_cells(box); n < cells; n++)
    is_finite &= isfinite(values[n] /= density[n]);
  release(density);
  if (!is_finite)
    fail(grid->context, TEALEAF_BAD_INPUT, "the energy overflows double precision");
}
