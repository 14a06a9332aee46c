/* PPCG: CG preconditioned by a Chebyshev polynomial, with no global sum among its inner steps. */
#include "solvers/pcg.h"
#include "solvers/polynomial.h"
#include "solvers/presteps.h"
#include "src/memory.h"
#include "src/profile.h"

/* With true bounds, the preconditioned operator's eigenvalues lie between 0 and 2, and 1 / alpha
 * lies among them. */
static const double LEAST_SOUND_ALPHA = 0.45;

typedef struct {
  Cg *cg;
  Pcg outer;
  Polynomial polynomial;
  int64_t inner_iterations;
} Ppcg;

static void apply_polynomial(void *self, int flags) {
  Ppcg *ppcg = self;
  const System *system = ppcg->outer.system;
  field_clear(&system->grid, DOUBLES, ppcg->outer.z);
  polynomial_start(&ppcg->polynomial);
  polynomial_advance(&ppcg->polynomial, system->settings.inner_steps, ppcg->outer.z);
  launch_summed(polynomial_last_step(&ppcg->polynomial, ppcg->outer.z), flags);
  ppcg->inner_iterations += system->settings.inner_steps;
}

static int plan(System *system) {
  system->work_fields = CG_WORK_FIELDS + POLYNOMIAL_FIELDS;
  return presteps_plan(system);
}

static void *create(System *system) {
  Ppcg *ppcg = memory_on_host(1, sizeof *ppcg);
  *ppcg = (Ppcg){.cg = cg_create(system),
                 .outer = {.system = system,
                           .form = PCG_CLASSIC,
                           .tests_rr = system->settings.stop == STOP_ABSOLUTE,
                           .element = DOUBLES,
                           .z = system->work[1],
                           .d = {system->work[2], system->work[3]},
                           .precondition = apply_polynomial,
                           .self = ppcg},
                 .polynomial = polynomial_create(system, system->work + CG_WORK_FIELDS)};
  return ppcg;
}

static bool is_sound(Scalars scalars) {
  return scalars.progress != BROKEN_DOWN && scalars.rz >= 0 &&
         (scalars.alpha == 0 || scalars.alpha >= LEAST_SOUND_ALPHA);
}

/* Returns false if the bounds proved too narrow. An iteration is long, so the host sees each. */
static bool iterate(Ppcg *ppcg, Step *step) {
  pcg_start(&ppcg->outer, device_scalars());
  int index = 0;
  for (; device_scalars().progress == RUNNING && is_sound(device_scalars()); index++) {
    pcg_iteration(&ppcg->outer, index);
    step_report(step, device_scalars());
  }
  pcg_end(&ppcg->outer, index);
  return is_sound(device_scalars());
}

static void solve(void *self, Step *step) {
  Ppcg *ppcg = self;
  if (!presteps_run(ppcg->cg, step, ppcg->outer.tests_rr, true))
    return;
  double start_time = seconds_now();
  ppcg->inner_iterations = 0;
  while (!iterate(ppcg, step)) {
    presteps_recover(step);
    if (device_scalars().progress != RUNNING)
      break;
  }
  step->result.inner_iterations = ppcg->inner_iterations;
  step->result.seconds_after_switch = seconds_now() - start_time;
}

const Method PPCG = {.plan = plan, .create = create, .solve = solve};
