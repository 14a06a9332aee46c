/* Jacobi's method. Its stopping rule tests every sweep, so each is a pass of its own. */
#include "solvers/solve.h"
#include "src/device/profile.h"

static int plan(System *system) {
  system->work_fields = 1;
  return system->settings.halo_depth = 1;
}

static void *create(System *system) { return system; }

static void sweep(void *self, int index) {
  const Solve *solve = self;
  const System *system = solve->system;
  const Operator *a = &system->a;
  double *x[] = {solve->x, system->work[0]};
  Launch launch = LAUNCH(&a->grid, jacobi, a->variant, OPERATOR_OF(a), .x = x[index & 1],
                         .b = solve->b, .next_x = x[~index & 1]);
  launch_overlapped(&a->grid, system->halo, (Cargo){DOUBLES, x[index & 1], NULL}, 1, launch,
                    FINISH_TEST);
  system->context->profile->work.operator_applications += 1;
}

static void run(void *self, Solve *solve) {
  const System *system = self;
  device_set_scalars(system->context, solve_fresh_scalars(solve, 0));
  if (solve_iterate(solve, sweep, solve) & 1) {
    Progress verdict = set_progress(system->context, RUNNING);
    field_copy(&system->a.grid, DOUBLES, solve->x, 1, system->work[0]);
    set_progress(system->context, verdict);
  }
}

const Method JACOBI = {
    .plan = plan,
    .create = create,
    .solve = run,
    .formulas = {"sqrt(sum(abs(change in u))) < eps * norm(r0)", "sum(abs(change in u)) < eps"},
    .absolute_rule_is_on_measure = true,
    .measure_is_linear = true};
