#include "solvers/presteps.h"

#include "solvers/fused/deep_halo.h"
#include "solvers/lanczos.h"
#include "solvers/system.h"

/* errswitch looks only at the residual, but the eigenvalue estimates need some iterations. */
enum { LEAST_PRESTEPS_WITH_ERRSWITCH = 20 };

static const double LOWER_MARGIN = 0.95, UPPER_MARGIN = 1.05;

int presteps_plan(System *system, int work_fields) {
  int depth = cg_plan(system);
  system->work_fields = max_int(system->work_fields, work_fields);
  return max_int(depth, deep_halo_plan(system));
}

static bool may_switch(const Solve *solve, Scalars scalars, bool is_brief) {
  const SolverSettings *settings = &solve->system->settings;
  /* Fixed iterations are for timing, so the work must not depend on the residual. */
  double norm = solve->stop.is_fixed ? 0 : solve->unit * sqrt(scalars.rz);
  if (settings->handover == HANDOVER_BRISTOL)
    return settings->errswitch ? scalars.iterations > LEAST_PRESTEPS_WITH_ERRSWITCH &&
                                     (norm == 0 || norm * norm < settings->epslim)
                               : scalars.iterations > settings->presteps && norm < 1;
  if (is_brief && solve->system->spectrum.highest > 0)
    return true;
  int least = settings->errswitch ? min_int(settings->presteps, LEAST_PRESTEPS_WITH_ERRSWITCH)
                                  : settings->presteps;
  return scalars.iterations >= least && norm <= settings->epslim;
}

/* Returns whether any iterations are left. */
static bool start_from_true_residual(const Solve *solve, int iterations) {
  Context *context = solve->system->context;
  Scalars scalars = solve_fresh_scalars(solve, iterations);
  device_set_scalars(context, scalars);
  scalars.measure = solve_residual(solve);
  scalars.progress = iterations < scalars.limit ? RUNNING : AT_LIMIT;
  device_set_scalars(context, scalars);
  return scalars.progress == RUNNING;
}

static void estimate_spectrum(System *system, const Lanczos *lanczos) {
  Spectrum found = lanczos->count > 0
                       ? lanczos_extremes(lanczos)
                       : operator_spectrum(&system->a, system->settings.preconditioner);
  system->spectrum = (Spectrum){LOWER_MARGIN * found.lowest, UPPER_MARGIN * found.highest};
}

bool presteps_run(Cg *cg, Solve *solve, bool tests_rr, bool is_brief) {
  System *system = solve->system;
  Context *context = system->context;
  Lanczos lanczos = {0};
  if (system->settings.handover == HANDOVER_BRISTOL)
    system->spectrum = (Spectrum){0, 0};
  cg_start(cg, solve->x, solve_fresh_scalars(solve, 0));
  Scalars now = device_scalars(context);
  bool has_stepped = false;
  while (now.progress == RUNNING && !(has_stepped && may_switch(solve, now, is_brief))) {
    double beta = now.beta;
    cg_iteration(cg, now.iterations);
    now = device_scalars(context);
    if (cg_last_alpha(cg, now) > 0) {
      lanczos_add(context, &lanczos, cg_last_alpha(cg, now), beta);
      has_stepped = true;
    }
    solve_report(solve, 1);
  }
  cg_end(cg, now.iterations);

  /* CG tests r.z, which a preconditioner makes smaller than r.r. Its convergence then does not
   * prove that a rule on r.r is met. */
  bool cg_may_end = !tests_rr || system->settings.preconditioner == PRECONDITIONER_NONE;
  TealeafResult *result = &solve->result;
  result->cg_iterations = now.iterations;
  result->switched = now.progress == RUNNING || (now.progress == CONVERGED && !cg_may_end);
  if (result->switched && system->spectrum.highest == 0)
    estimate_spectrum(system, &lanczos);
  lanczos_destroy(&lanczos);
  if (!result->switched)
    return false;
  result->lowest_eigenvalue = system->spectrum.lowest;
  result->highest_eigenvalue = system->spectrum.highest;
  result->switch_norm = solve->unit * sqrt(now.rz);
  return start_from_true_residual(solve, now.iterations);
}

bool presteps_recover(Solve *solve) {
  System *system = solve->system;
  Context *context = system->context;
  Scalars last = device_scalars(context);
  double certain = operator_spectrum(&system->a, system->settings.preconditioner).highest;
  if (system->spectrum.highest >= certain) {
    set_progress(context, BROKEN_DOWN);
    return false;
  }
  note(context,
       "the residual grew, so the eigenvalue bounds were too narrow. The step starts again, with "
       "the upper bound estimated afresh as %g in place of %g",
       certain, system->spectrum.highest);
  system->spectrum.highest = certain;

  device_set_scalars(context, solve_fresh_scalars(solve, 0));
  system_clear_work(system);
  field_clear(&system->a.grid, DOUBLES, solve->x);
  if (solve->starts_from_b)
    field_copy(&system->a.grid, DOUBLES, solve->x, 1, solve->b);
  return start_from_true_residual(solve, last.iterations);
}
