/* Jacobi's method. Its stopping rule tests every sweep, so each is a pass of its own. */
#include "solvers/step.h"
#include "src/profile.h"

static int plan(System *system) {
  system->work_fields = 1;
  return system->settings.halo_depth = 1;
}

static void *create(System *system) { return system; }

static void sweep(void *self, int index) {
  System *system = self;
  Buffer u[] = {system->u, system->work[0]};
  Launch launch =
      LAUNCH_ON(&system->grid, KERNEL_jacobi, system->c, u[index & 1], system->u0, u[~index & 1]);
  launch_overlapped(&system->grid, system->halo, (Cargo){DOUBLES, u[index & 1], NULL}, 1, launch,
                    FINISH_TEST);
  work_done.operator_applications += 1;
}

static void solve(void *self, Step *step) {
  System *system = self;
  device_set_scalars(step_fresh_scalars(step, 0));
  if (step_iterate(step, sweep, system) & 1) {
    Buffer solution = system->work[0];
    system->work[0] = system->u;
    system->u = solution;
  }
}

const Method JACOBI = {.plan = plan, .create = create, .solve = solve};
