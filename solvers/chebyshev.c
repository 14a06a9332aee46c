/* The Chebyshev solver. A few iterations of CG give bounds on the spectrum, and with those it needs
 * no global sum but for an occasional test of the residual. */
#include <limits.h>

#include "solvers/bounds_check.h"
#include "solvers/fused/deep_halo.h"
#include "solvers/presteps.h"
#include "src/base/memory.h"

/* Tests fall on multiples of this whatever the model and the halo, so neither changes the count. */
enum { TEST_SPACING = DEEPEST_CHOSEN_HALO, LONGEST_RUN = 8 * TEST_SPACING };

typedef struct {
  Cg *cg;
  Polynomial polynomial;
  DeepHalo halo;
} Chebyshev;

static History start(Polynomial *polynomial) {
  polynomial_start(polynomial); /* z = M^-1 r */
  return history_from(sqrt(polynomial_norms(polynomial).of[1]));
}

static int steps_before_test(const Polynomial *polynomial, Scalars now) {
  const double runs = fmin(steps_to_converge(polynomial, now), LONGEST_RUN) / TEST_SPACING;
  return min_int(TEST_SPACING * (int)fmax(runs, 1), now.limit - now.iterations);
}

static void iterate(Chebyshev *chebyshev, Solve *solve) {
  Context *context = solve->system->context;
  Polynomial *polynomial = &chebyshev->polynomial;
  History history = start(polynomial);
  Scalars now = device_scalars(context);
  solve->result.estimated_iterations =
      (int)fmax(0, fmin(ceil(steps_to_converge(polynomial, now)), INT_MAX));
  while (now.progress == RUNNING) {
    /* So many times:  d = a d + b z;  x += d;  z -= M^-1 A d */
    const int steps = steps_before_test(polynomial, now);
    deep_halo_steps(&chebyshev->halo, polynomial, steps, solve->x);

    const Sums norms = polynomial_norms(polynomial); /* r.r and r.z */
    now.iterations += steps - 1;
    finish(FINISH_TEST, &now, norms); /* the stopping rule, which counts the last step */
    device_set_scalars(context, now);

    /* If the residual shows that a bound was wrong, mend it and start the recurrence again. */
    double norm = sqrt(above_noise(norms.of[1]));
    history.steps += steps;
    if (now.progress != CONVERGED && has_grown(polynomial, history, norm)) {
      history = presteps_recover(solve) ? start(polynomial) : history;
      now = device_scalars(context);
    } else if (now.progress == RUNNING && lower_bound_if_slow(polynomial, history, norm)) {
      polynomial_restart(polynomial);
      history = history_from(norm);
    } else {
      history.least_norm = fmin(history.least_norm, norm);
    }
    solve_report(solve, 1);
  }
}

static int plan(System *system) { return presteps_plan(system, POLYNOMIAL_FIELDS); }

static void *create(System *system) {
  Chebyshev *chebyshev = allocate(system->context, 1, sizeof *chebyshev);
  chebyshev->cg = cg_create(system);
  chebyshev->polynomial = polynomial_create(system, system->work);
  chebyshev->halo = deep_halo_create(system);
  return chebyshev;
}

static void run(void *self, Solve *solve) {
  Chebyshev *chebyshev = self;
  if (!presteps_run(chebyshev->cg, solve, true, false))
    return;
  double start_time = device_seconds(solve->system->context);
  iterate(chebyshev, solve);
  solve->result.seconds_after_switch = device_seconds(solve->system->context) - start_time;
}

const Method CHEBYSHEV = {.plan = plan,
                          .create = create,
                          .solve = run,
                          .formulas = {"norm(r) < eps * norm(r0)", "r.r < eps"},
                          .takes_preconditioner = true,
                          .absolute_rule_is_on_measure = true};
