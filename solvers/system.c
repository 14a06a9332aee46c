#include "solvers/system.h"

#include "comms/node.h"
#include "src/base/memory.h"
#include "src/base/regions.h"
#include "src/device/exact_sums.h"
#include "src/device/profile.h"

int system_row_group(const SolverSettings *settings) {
  bool has_blocks = settings->solver->method->takes_preconditioner &&
                    settings->preconditioner == PRECONDITIONER_BLOCK;
  return has_blocks ? BLOCK_ROWS : 1;
}

static void create_method(System *system) {
  for (int n = 0; n < system->work_fields; n++)
    if (!system->work[n])
      system->work[n] = field_create(&system->a.grid, DOUBLES);
  const void *owner = allocate_for(system->context, &system->self);
  system->self = system->method->create ? system->method->create(system) : NULL;
  allocate_for(system->context, owner);
}

void system_create(System *system, int own_fields) {
  Context *context = system->context;
  SolverSettings *settings = &system->settings;
  const Method *method = settings->solver->method;
  if (method->fused && settings->cg_form != CG_FORM_ORIGINAL)
    method = method->fused;
  system->method = method;
  if (!method->takes_preconditioner && settings->preconditioner != PRECONDITIONER_NONE) {
    note(context, "the preconditioner has no effect: only CG, Chebyshev and PPCG take one");
    settings->preconditioner = PRECONDITIONER_NONE;
  }
  if (settings->preconditioner == PRECONDITIONER_BLOCK && layout_mesh(system->layout).hi[Y] == 1) {
    note(context, "the mesh has one row, so jac_block is the same as jac_diag, which runs");
    settings->preconditioner = PRECONDITIONER_DIAGONAL;
  }
  settings->overlap = context->transport->overlaps ? OVERLAP_ALWAYS : OVERLAP_NEVER;
  system->depth = method->plan(system);
  Grid *grid = &system->a.grid;
  *grid =
      grid_create(context, layout_mesh(system->layout), system->layout->wraps,
                  layout_tile(system->layout, context->ranks.rank), system->a.axes, system->depth);
  grid->swap = system->layout->swap;
  node_require_memory(context, context->device->bytes_taken +
                                   (own_fields + system->work_fields) * field_bytes(grid, DOUBLES) +
                                   (method->extra_bytes ? method->extra_bytes(system) : 0));

  if (settings->is_reproducible)
    exact_sums_begin(context, grid->parameters.extent);
  system->a.halo = halo_create(grid, system->layout, 1, WITHOUT_CORNERS);
  create_method(system);
}

/* The settings that the first plan settled are kept, so the second needs no deeper halo. */
void system_store(System *system) {
  Context *context = system->context;
  device_wait(context);
  if (system->self)
    release_all_of(context, system->self);
  release_all_of(context, &system->self);
  transfer_destroy(system->a.coefficient_halo);
  system->a.variant |= STORED;
  system->a.c = NULL;
  operator_create_fields(&system->a, system->layout, system->depth);
  system->method->plan(system);
  create_method(system);
}

/* A preconditioner, and Jacobi's method, divide the residual by up to A's highest eigenvalue. */
Stop system_stop_after(const System *system, double norm, double reduction) {
  const double highest = operator_spectrum(&system->a, PRECONDITIONER_NONE).highest;
  if (system->method->measure_is_linear)
    return (Stop){STOP_RELATIVE, sqrt(reduction * norm / highest) / norm, false};
  const bool tests_rz = system->settings.solver->traits & HAS_INNER_STEPS ||
                        system->settings.preconditioner != PRECONDITIONER_NONE;
  return (Stop){STOP_RELATIVE, reduction / (tests_rz ? sqrt(fmax(highest, 1)) : 1), false};
}

static void set_stopping_rule(Solve *solve, const Method *method) {
  solve->factor = method->measure_is_linear ? sqrt(solve->unit) : solve->unit;
  solve->power = 1;
  if (solve->stop.rule == STOP_RELATIVE)
    solve->factor = solve->factor / solve->unit / sqrt(solve->initial_rr);
  else if (method->absolute_rule_is_on_measure)
    solve->power = 2;
}

static Progress run_method(System *system, Solve *solve) {
  Context *context = system->context;
  TealeafResult *result = &solve->result;
  solve->system = system;
  solve->on_host = (Scalars){0};
  solve->initial_rr = solve_residual(solve);
  *result = (TealeafResult){.initial_residual = solve->unit * sqrt(solve->initial_rr)};
  if (!isfinite(solve->initial_rr))
    return BROKEN_DOWN;
  if (above_noise(solve->initial_rr) == 0) {
    result->converged = true;
    return CONVERGED;
  }
  set_stopping_rule(solve, system->method);
  system->method->solve(system->self, solve);

  const Scalars last = device_scalars(context);
  set_progress(context, RUNNING);
  device_wait(context);
  result->iterations = last.iterations;
  result->converged = last.progress == CONVERGED;
  result->residual = solve_error(solve, last.measure);
  result->measure =
      last.measure * solve->unit * (system->method->measure_is_linear ? 1 : solve->unit);
  return (Progress)last.progress;
}

Progress system_solve(System *system, Solve *solve) {
  REGION_BEGINS(system->context, OUTER_REGION, "solve");
  const Progress progress = run_method(system, solve);
  REGION_ENDS(system->context);
  return progress;
}

void system_clear_work(const System *system) {
  for (int n = 0; n < system->work_fields; n++)
    field_clear(&system->a.grid, DOUBLES, system->work[n]);
}

void system_reset(System *system) {
  set_progress(system->context, RUNNING);
  system_clear_work(system);
  if (system->method->refresh)
    system->method->refresh(system->self, system);
}
