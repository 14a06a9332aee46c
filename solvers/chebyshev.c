/* The Chebyshev solver. Its only global sums are the occasional tests of the residual. */
#include <limits.h>

#include "solvers/fused/polynomial.h"
#include "solvers/presteps.h"
#include "src/base/clock.h"
#include "src/base/memory.h"

/* Tests fall on multiples of this whatever the model and the halo, so neither changes the count. */
enum { TEST_SPACING = DEEPEST_CHOSEN_HALO, LONGEST_RUN = 8 * TEST_SPACING };

/* The lower bound is too high if the residual falls at less than this share of the promised rate.
 */
static const double LEAST_SHARE_OF_RATE = 0.75;

typedef struct {
  Cg *cg;
  Polynomial polynomial;
} Chebyshev;

/* How one recurrence has gone. Its norm is sqrt(r.z), which the polynomial is sure to reduce. */
typedef struct {
  int steps;
  double first_norm, least_norm;
} History;

/* The residual falls by e to this power at each step, in the long run. */
static double rate_of(const Polynomial *polynomial) {
  return acosh(polynomial->centre / polynomial->radius);
}

/* The log of the factor by which the bounds promise that the norm has fallen: log(cosh(n rate)). */
static double promised_fall(const Polynomial *polynomial, int steps) {
  double exponent = steps * rate_of(polynomial);
  return exponent + log1p(exp(-2 * exponent)) - M_LN2;
}

static double steps_to_converge(const Polynomial *polynomial, Scalars scalars) {
  return scalars.target > 0 ? log(scalars.measure / scalars.target) / 2 / rate_of(polynomial)
                            : scalars.limit - scalars.iterations;
}

static bool has_grown(const Polynomial *polynomial, History history, double norm) {
  double promised = history.first_norm * exp(-promised_fall(polynomial, history.steps));
  return !(norm <= 2 * (promised + history.least_norm));
}

/* After Hageman and Young: the eigenvalue that would explain a slow fall is the new lower bound.
 * Returns whether the bound moved. */
static bool lower_bound_if_slow(const Polynomial *polynomial, History history, double norm) {
  double promised = promised_fall(polynomial, history.steps), seen = log(history.first_norm / norm);
  if (promised < 3 || !(seen < LEAST_SHARE_OF_RATE * promised))
    return false;
  double excess = promised - seen;
  double angle = (excess + log1p(sqrt(-expm1(-2 * excess)))) / history.steps;
  System *system = polynomial->system;
  double lowest = fmax(0.8 * (polynomial->centre - polynomial->radius * cosh(angle)),
                       fmax(system->spectrum.lowest / 100,
                            operator_spectrum(&system->a, system->settings.preconditioner).lowest));
  if (!(lowest < system->spectrum.lowest))
    return false;
  note(system->context,
       "convergence is slower than the eigenvalue bounds promise, so the lower one is estimated "
       "afresh as %g in place of %g",
       lowest, system->spectrum.lowest);
  system->spectrum.lowest = lowest;
  return true;
}

static History history_from(double norm) { return (History){0, norm, norm}; }

static History start(Polynomial *polynomial) {
  polynomial_start(polynomial);
  return history_from(sqrt(polynomial_norms(polynomial).of[1]));
}

static void iterate(Polynomial *polynomial, Solve *solve) {
  Context *context = solve->system->context;
  History history = start(polynomial);
  Scalars now = device_scalars(context);
  solve->result.estimated_iterations =
      (int)fmax(0, fmin(ceil(steps_to_converge(polynomial, now)), INT_MAX));
  while (now.progress == RUNNING) {
    double runs = fmin(steps_to_converge(polynomial, now), LONGEST_RUN) / TEST_SPACING;
    int steps = min_int(TEST_SPACING * (int)fmax(runs, 1), now.limit - now.iterations);
    polynomial_advance(polynomial, steps, solve->x);
    Sums norms = polynomial_norms(polynomial);
    now.iterations += steps - 1;
    finish(FINISH_TEST, &now, norms);
    device_set_scalars(context, now);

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
  return chebyshev;
}

static void run(void *self, Solve *solve) {
  Chebyshev *chebyshev = self;
  if (!presteps_run(chebyshev->cg, solve, true, false))
    return;
  double start_time = seconds_now();
  iterate(&chebyshev->polynomial, solve);
  solve->result.seconds_after_switch = seconds_now() - start_time;
}

const Method CHEBYSHEV = {.plan = plan,
                          .create = create,
                          .solve = run,
                          .formulas = {"norm(r) < eps * norm(r0)", "r.r < eps"},
                          .takes_preconditioner = true,
                          .absolute_rule_is_on_measure = true};
