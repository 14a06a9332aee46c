#include "drivers/cautions.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "io/keywords.h"
#include "src/text.h"

static const double MOST_ERROR = 1e-5;

/* Beyond this bound on A's condition, rounding alone can spoil a step. */
static const double MOST_SAFE_CONDITION = 1e10;

double harmless_step_error(const Problem *problem) {
  return MOST_ERROR / 4 / fmin(problem_last_step(problem, 0, 0), 1e6);
}

static double power_of_ten_below(double value) { return pow(10, floor(log10(value))); }

/* Multigrid converges on any deck, and its rule alone is on the residual itself. */
static char *remedy(const RunRecord *record) {
  const SolverSettings *solver = record->solver;
  if (solver->fixed_iterations)
    return text_format("for an answer, let the steps converge: leave out --fixed-iterations");
  if (record->inherits_error)
    return text_format("the error is in the checkpoint already, so start again from step 0");

  double residual = harmless_step_error(record->problem) * record->accuracy.largest_temperature;
  double eps =
      power_of_ten_below(fmax(fmin(residual / record->largest_initial_residual, 1e-15), 1e-30));
  double timestep = power_of_ten_below(record->problem->mesh.timestep * MOST_SAFE_CONDITION /
                                       record->accuracy.condition);
  if (solver->solver == SOLVER_MULTIGRID && solver->stop == STOP_RELATIVE &&
      !record->unconverged_steps && solver->eps <= 100 * eps)
    return text_format("the time step is too long for double precision on these cells; use "
                       "--set initial_timestep=%g",
                       timestep);

  char last_resort[96] = "";
  if (record->accuracy.condition > MOST_SAFE_CONDITION)
    snprintf(last_resort, sizeof last_resort,
             "; if that warns too, the time step must be %g or less", timestep);
  return text_format("use --solver mg --set tl_stop=relative --set tl_eps=%g --set "
                     "tl_max_iters=%d%s",
                     eps, max_int(solver->max_iterations, 10000), last_resort);
}

static void warn_of_error(const RunRecord *record) {
  if (record->accuracy.in_doubt <= MOST_ERROR)
    return;
  char *advice = remedy(record);
  warn("the temperatures may be wrong: their error bound is %.1e of the largest, and %g is "
       "allowed. Remedy: %s",
       record->accuracy.error_bound, MOST_ERROR, advice);
  free(advice);
}

/* An iteration of PPCG is worth many of CG, so both shares are told. */
static void note_share_of_cg(const RunRecord *record) {
  Solver solver = record->solver->solver;
  if ((solver != SOLVER_CHEBYSHEV && solver != SOLVER_PPCG) || record->iterations == 0)
    return;
  double by_cg = (double)record->cg_iterations;
  double share_of_work = by_cg / (double)(record->iterations + record->inner_iterations);
  if (share_of_work > 0.5 || by_cg > 0.95 * (double)record->iterations)
    note("the CG presteps took %" PRId64 " of the %" PRId64 " iterations and %.0f%% of the "
         "operator applications, so the times say little of %s itself. It takes over sooner with "
         "%s",
         record->cg_iterations, record->iterations, 100 * share_of_work,
         choice_word("tl_solver", (int)solver),
         record->solver->handover == HANDOVER_BRISTOL
             ? "fewer presteps, or with errswitch and a larger epslim"
             : "a larger tl_ch_cg_epslim or fewer tl_ch_cg_presteps");
}

void give_cautions(const RunRecord *record) {
  if (record->unconverged_steps > 1 && !record->solver->fixed_iterations)
    warn("%d of the %d steps stopped at the iteration limit", record->unconverged_steps,
         record->steps_taken);
  warn_of_error(record);
  note_share_of_cg(record);
}
