#include "solvers/presteps.h"

#include "solvers/lanczos.h"
#include "solvers/polynomial.h"
#include "src/error.h"

/* errswitch goes by the residual alone, but the bounds need some iterations to rest on. */
enum { LEAST_PRESTEPS_WITH_ERRSWITCH = 20 };

static const double LOWER_MARGIN = 0.95, UPPER_MARGIN = 1.05;

int presteps_plan(System *system) { return max_int(cg_plan(system), polynomial_plan(system)); }

static bool may_switch(const System *system, Scalars scalars, bool is_brief) {
  const SolverSettings *settings = &system->settings;
  /* Fixed iterations are for timing, so the work must not depend on the residual. */
  double norm = settings->fixed_iterations ? 0 : system->unit * sqrt(scalars.rz);
  if (settings->handover == HANDOVER_BRISTOL)
    return settings->errswitch ? scalars.iterations > LEAST_PRESTEPS_WITH_ERRSWITCH &&
                                     (norm == 0 || norm * norm < settings->epslim)
                               : scalars.iterations > settings->presteps && norm < 1;
  if (is_brief && system->spectrum.highest > 0)
    return true;
  int least = settings->errswitch ? min_int(settings->presteps, LEAST_PRESTEPS_WITH_ERRSWITCH)
                                  : settings->presteps;
  return scalars.iterations >= least && norm <= settings->epslim;
}

static void start_from_true_residual(Step *step, int iterations) {
  Scalars scalars = step_fresh_scalars(step, iterations);
  device_set_scalars(scalars);
  scalars.measure = system_residual(step->system);
  scalars.progress = iterations < scalars.limit ? RUNNING : AT_LIMIT;
  device_set_scalars(scalars);
}

bool presteps_run(Cg *cg, Step *step, bool tests_rr, bool is_brief) {
  System *system = step->system;
  Lanczos lanczos = {0};
  if (system->settings.handover == HANDOVER_BRISTOL)
    system->spectrum = (Spectrum){0, 0};
  cg_start(cg, step_fresh_scalars(step, 0));
  Scalars now = device_scalars();
  while (now.progress == RUNNING && !(lanczos.count > 0 && may_switch(system, now, is_brief))) {
    double beta = now.beta;
    cg_iteration(cg, now.iterations);
    now = device_scalars();
    if (cg_last_alpha(cg, now) > 0)
      lanczos_add(&lanczos, cg_last_alpha(cg, now), beta);
    step_report(step, now);
  }
  cg_end(cg, now.iterations);

  /* CG tests r.z. With a preconditioner that is below r.r, so it cannot end a step whose rule is
   * r.r. */
  bool cg_may_end = !tests_rr || system->settings.preconditioner == PRECONDITIONER_NONE;
  StepResult *result = &step->result;
  result->cg_iterations = now.iterations;
  result->switched = now.progress == RUNNING || (now.progress == CONVERGED && !cg_may_end);
  if (result->switched) {
    if (system->spectrum.highest == 0) {
      Spectrum found =
          lanczos.count > 0 ? lanczos_extremes(&lanczos) : system_certain_spectrum(system);
      system->spectrum = (Spectrum){LOWER_MARGIN * found.lowest, UPPER_MARGIN * found.highest};
    }
    result->spectrum = system->spectrum;
    result->switch_norm = system->unit * sqrt(now.rz);
    start_from_true_residual(step, now.iterations);
  }
  lanczos_destroy(&lanczos);
  return device_scalars().progress == RUNNING;
}

void presteps_recover(Step *step) {
  System *system = step->system;
  Scalars last = device_scalars();
  double certain = system_certain_spectrum(system).highest;
  if (system->spectrum.highest >= certain)
    fail(STATUS_RUN_FAILED,
         "the solver broke down after %d iterations: its residual grows although no eigenvalue can "
         "exceed %g. Try CG or multigrid",
         last.iterations, certain);
  note("the residual grew, so the eigenvalue bounds were too narrow. The step starts again, with "
       "the upper bound estimated afresh as %g in place of %g",
       certain, system->spectrum.highest);
  system->spectrum.highest = certain;

  device_set_scalars(step_fresh_scalars(step, 0));
  /* Whatever overflowed has left NaNs, which a coefficient of 0 would not remove. */
  for (int n = 0; n < system->work_fields; n++)
    field_clear(&system->grid, DOUBLES, system->work[n]);
  field_clear(&system->grid, DOUBLES, system->u);
  field_copy(&system->grid, DOUBLES, system->u, 1, system->u0);
  start_from_true_residual(step, last.iterations);
}
