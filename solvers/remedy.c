#include "solvers/remedy.h"

/* Beyond this bound on A's condition, rounding alone can spoil a solve. */
static const double MOST_SAFE_CONDITION = 1e10;

enum { REMEDY_BYTES = 256 };

static double power_of_ten_below(double value) { return pow(10, floor(log10(value))); }

/* Multigrid converges on any deck, and its rule alone is on the residual itself. */
static void find_remedy(char remedy[REMEDY_BYTES], const Solve *solve, const Mesh *mesh,
                        double safe_eps) {
  const SolverSettings *settings = &solve->system->settings;
  double condition = operator_condition(&solve->system->a);
  double eps =
      power_of_ten_below(fmax(fmin(safe_eps * operator_floor(&solve->system->a), 1e-15), 1e-30));
  double shorter = power_of_ten_below(mesh->timestep * MOST_SAFE_CONDITION / condition);
  if (settings->fixed_iterations) {
    snprintf(remedy, REMEDY_BYTES, "for an answer, leave out --fixed-iterations");
  } else if (settings->solver == SOLVER_MULTIGRID && settings->stop == STOP_RELATIVE &&
             solve->result.converged && settings->eps <= 2 * eps) {
    if (mesh->is_steady)
      snprintf(remedy, REMEDY_BYTES,
               "the conductivities and sides differ too much for double precision; bring the "
               "extremes closer");
    else
      snprintf(remedy, REMEDY_BYTES,
               "the time step is too long for double precision on these cells; use --set "
               "initial_timestep=%g",
               shorter);
  } else {
    int used = snprintf(remedy, REMEDY_BYTES,
                        "use --solver mg --set tl_stop=relative --set tl_eps=%g --set "
                        "tl_max_iters=%d",
                        eps, max_int(settings->max_iterations, 10000));
    if (condition > MOST_SAFE_CONDITION && !mesh->is_steady)
      snprintf(remedy + used, REMEDY_BYTES - used,
               "; if that warns too, the time step must be %g or less", shorter);
  }
}

void warn_of_error(const Solve *solve, int step, const Mesh *mesh, double safe_eps) {
  char remedy[REMEDY_BYTES], subject[64] = "x may be wrong:";
  find_remedy(remedy, solve, mesh, safe_eps);
  if (step > 0)
    snprintf(subject, sizeof subject, "the temperatures may be wrong: after step %d", step);
  warn(solve->system->context,
       "%s the error bound is %.1e of the largest value, and %g is allowed. Remedy: %s", subject,
       solve->result.error_bound, MOST_ERROR, remedy);
}

void warn_of_imbalance(const Solve *solve, const Mesh *mesh, double imbalance) {
  char remedy[REMEDY_BYTES];
  find_remedy(remedy, solve, mesh, HUGE_VAL);
  warn(solve->system->context,
       "the heat flows may be wrong: they fail to balance by %.1e of all that moves, and %g is "
       "allowed. Remedy: %s",
       imbalance, MOST_ERROR, remedy);
}

void warn_of_inherited_error(Context *context, double error_bound) {
  warn(context,
       "the temperatures may be wrong: the checkpoint's error bound is %.1e of the largest value, "
       "and %g is allowed. Remedy: start again from step 0, as that run's warning advised",
       error_bound, MOST_ERROR);
}
