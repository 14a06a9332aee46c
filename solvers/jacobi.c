/* Jacobi's method:  x += D^-1 (b - A x),  where D is A's diagonal.
 * Its stopping rule tests every sweep, so each is a pass and a global sum of its own. */
#include "solvers/linear/solve.h"
#include "solvers/linear/vectors.h"
#include "src/device/profile.h"

static int plan(System *system) {
  system->work_fields = 1;
  return system->settings.halo_depth = 1;
}

/* x and the work field take turns at holding the iterate. */
static void sweep(void *self, int number) {
  const Solve *solve = self;
  const Operator *a = &solve->system->a;
  double *other = solve->system->work[0];
  double *x = number % 2 ? other : solve->x, *next_x = number % 2 ? solve->x : other;

  /* Exchange x's halo;  next_x = x + D^-1 (b - A x);  test the rule on sum(abs(next_x - x)) */
  launch_overlapped(
      &a->grid, a->halo, (FieldPair){DOUBLES, x, NULL}, 1,
      LAUNCH(&a->grid, jacobi, a->variant, OPERATOR_OF(a), .x = x, .b = solve->b, .next_x = next_x),
      FINISH_TEST);
  a->grid.context->profile->work.operator_applications += 1;
}

static void run(MAYBE_UNUSED void *self, Solve *solve) {
  const System *system = solve->system;
  device_set_scalars(system->context, solve_fresh_scalars(solve, 0));
  const int sweeps = solve_iterate(solve, sweep, solve);
  if (sweeps % 2) {
    const Progress verdict = set_progress(system->context, RUNNING);
    vector_copy(&system->a, system->work[0], solve->x);
    set_progress(system->context, verdict);
  }
}

const Method JACOBI = {
    .plan = plan,
    .solve = run,
    .formulas = {"sqrt(sum(abs(change in u))) < eps * norm(r0)", "sum(abs(change in u)) < eps"},
    .absolute_rule_is_on_measure = true,
    .measure_is_linear = true};
