#include "physics/correction.h"

#include <float.h>

#include "comms/ranks.h"
#include "solvers/list.h"
#include "solvers/system.h"
#include "src/base/memory.h"

enum { MOST_MULTIGRID_ITERATIONS = 1000 };

bool corrector_has_room(Corrector *corrector) {
  ErrorEquation *own = &corrector->own;
  const Grid *grid = &own->system->a.grid;
  double **const fields[] = {&own->v, &own->r};
  for (int n = 0; n < 2; n++)
    if (!*fields[n])
      *fields[n] = device_try_to_allocate(grid->context, (size_t)field_bytes(grid, DOUBLES));
  return !ranks_any(grid->context, !own->v || !own->r);
}

bool corrector_has_second_method(const Corrector *corrector) {
  const SolverSettings *settings = &corrector->own.system->settings;
  return settings->solver != solver_named("multigrid") ||
         settings->cycle_precision != PRECISION_DOUBLE ||
         settings->max_iterations < MOST_MULTIGRID_ITERATIONS;
}

/* Gives the system A's present coefficients and all that is known of them, on its own grid. */
static void copy_operator(System *system, const Operator *from) {
  const Operator held = system->a;
  Operator *a = &system->a;
  *a = *from;
  a->grid = held.grid;
  a->halo = held.halo;
  a->coefficient_halo = held.coefficient_halo;
  double **const fields[] = {&a->c, &a->mass, &a->faces[X], &a->faces[Y], &a->faces[Z]};
  double *const own[] = {held.c, held.mass, held.faces[X], held.faces[Y], held.faces[Z]};
  for (size_t n = 0; n < sizeof own / sizeof *own; n++) {
    if (own[n])
      field_copy_between(&a->grid, own[n], &from->grid, *fields[n]);
    *fields[n] = own[n];
  }
  operator_complete(a, system->depth);
}

static ErrorEquation multigrid_beside(const System *own, Levels levels) {
  System *system = allocate(own->context, 1, sizeof *system);
  *system = (System){.context = own->context,
                     .settings = {.solver = solver_named("multigrid"),
                                  .max_iterations = MOST_MULTIGRID_ITERATIONS,
                                  .cycle_precision = PRECISION_DOUBLE,
                                  .levels = levels,
                                  .is_reproducible = own->settings.is_reproducible},
                     .layout = own->layout,
                     .a = own->a};
  Operator *a = &system->a;
  /* v, r, and c or the mass and faces. */
  system_create(system, 3 + (operator_is_stored(a) ? a->axes : 0));
  operator_create_fields(a, system->layout, system->depth);
  copy_operator(system, &own->a);
  double *v = field_create(&a->grid, DOUBLES), *r = field_create(&a->grid, DOUBLES);
  return (ErrorEquation){system, v, r};
}

/* The solve's notes are muted, and its eigenvalue estimates are dropped. */
static Correction solve_quietly(const ErrorEquation *equation, double norm, double reduction) {
  System *system = equation->system;
  Solve solve = {.x = equation->v,
                 .b = equation->r,
                 .unit = 1,
                 .stop = system_stop_after(system, norm, reduction)};
  const Spectrum spectrum = system->spectrum;
  field_clear(&system->a.grid, DOUBLES, solve.x);
  system->context->is_muted = true;
  const Progress progress = system_solve(system, &solve);
  system->context->is_muted = false;
  system->spectrum = spectrum;
  return (Correction){progress, solve.result.iterations};
}

Correction corrector_solve(Corrector *corrector, CorrectionMethod method, double total,
                           double reduction) {
  const ErrorEquation *own = &corrector->own, *used = own;
  const Grid *grid = &own->system->a.grid;
  double *residual = own->system->work[0];
  /* However small r is, its squares then stay in range. */
  const double unit = ldexp(1, ilogb(fmax(total, DBL_MIN)));
  field_clear(grid, DOUBLES, own->v);
  field_clear(grid, DOUBLES, own->r);
  field_copy(grid, DOUBLES, own->r, 1 / unit, residual);
  const Sums norms = global_sums(grid->context, LAUNCH(grid, norms, 0, .v = own->r));

  if (method == BY_MULTIGRID) {
    if (!corrector->multigrid.system)
      corrector->multigrid = multigrid_beside(own->system, LEVELS_AUTO);
    used = &corrector->multigrid;
    field_copy_between(&used->system->a.grid, used->r, grid, own->r);
  }
  Correction correction = solve_quietly(used, sqrt(norms.of[0]), reduction);
  if (used != own)
    field_copy_between(grid, own->v, &used->system->a.grid, used->v);

  if (correction.progress == BROKEN_DOWN ||
      !isfinite(solve_residual(&(Solve){.x = own->v, .b = own->r, .system = own->system}))) {
    correction.progress = BROKEN_DOWN;
    system_reset(used->system);
    system_clear_work(own->system);
    return correction;
  }
  field_rescale(grid, own->v, unit, 0);
  field_rescale(grid, residual, unit, 0);
  return correction;
}

void corrector_cycle(Corrector *corrector, double *v) {
  const System *own = corrector->own.system;
  ErrorEquation *cycle = &corrector->cycle;
  if (!cycle->system)
    *cycle = multigrid_beside(own, own->settings.levels);
  System *system = cycle->system;
  field_copy_between(&system->a.grid, cycle->r, &own->a.grid, v);
  system->method->precondition(system->self, system, cycle->r, cycle->v);
  field_copy_between(&own->a.grid, v, &system->a.grid, cycle->v);
}

static void refresh_copy(ErrorEquation *copy, const Operator *a) {
  if (!copy->system)
    return;
  if (copy->system->a.variant != a->variant) {
    device_release(a->grid.context, copy->system->a.c);
    system_store(copy->system);
  }
  copy_operator(copy->system, a);
  system_reset(copy->system);
}

void corrector_refresh(Corrector *corrector) {
  refresh_copy(&corrector->multigrid, &corrector->own.system->a);
  refresh_copy(&corrector->cycle, &corrector->own.system->a);
}
