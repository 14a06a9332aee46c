/* PPCG: conjugate gradients whose preconditioner is some of Chebyshev's steps. Those need no global
 * sum, so it makes far fewer than CG does. */
#include "solvers/fused/deep_halo.h"
#include "solvers/fused/forms.h"
#include "solvers/presteps.h"
#include "src/base/memory.h"

/* With true bounds, the preconditioned operator's eigenvalues lie between 0 and 2, and 1 / alpha
 * lies among them. */
static const double LEAST_SOUND_ALPHA = 0.45;

typedef struct {
  Cg *cg, outer;
  Polynomial polynomial;
  DeepHalo halo;
  int64_t inner_iterations;
} Ppcg;

/* z = P(A) r: an approximate solution of A z = r. y is that equation's preconditioned residual. */
static void apply_polynomial(void *self, int flags) {
  Ppcg *ppcg = self;
  Polynomial *polynomial = &ppcg->polynomial;
  const System *system = ppcg->outer.system;
  const int steps = system->settings.inner_steps;
  double *z = ppcg->outer.preconditioner.z;

  field_clear(&system->a.grid, DOUBLES, z);           /* z = 0 */
  polynomial_start(polynomial);                       /* y = M^-1 r */
  deep_halo_steps(&ppcg->halo, polynomial, steps, z); /* d = a d + b y;  z += d;  y -= M^-1 A d */
  launch_summed(system->context, polynomial_last_step(polynomial, z), flags); /* and r.z */
  ppcg->inner_iterations += steps;
}

static int plan(System *system) {
  return presteps_plan(system, CG_WORK_FIELDS + POLYNOMIAL_FIELDS);
}

static void *create(System *system) {
  Ppcg *ppcg = allocate(system->context, 1, sizeof *ppcg);
  Preconditioner polynomial = {apply_polynomial, ppcg, DOUBLES, system->work[1], NULL};
  ppcg->cg = cg_create(system);
  ppcg->outer = cg_around(system, polynomial, system->work[2], system->work[3]);
  ppcg->polynomial = polynomial_create(system, system->work + CG_WORK_FIELDS);
  ppcg->halo = deep_halo_create(system);
  return ppcg;
}

static bool is_sound(Scalars scalars) {
  return scalars.progress != BROKEN_DOWN && scalars.rz >= 0 &&
         (scalars.alpha == 0 || scalars.alpha >= LEAST_SOUND_ALPHA);
}

/* Returns false if the bounds proved too narrow. An iteration is long, so the host sees each. */
static bool iterate(Ppcg *ppcg, Solve *solve) {
  Context *context = solve->system->context;
  cg_start(&ppcg->outer, solve->x, device_scalars(context));
  int index = 0;
  for (; device_scalars(context).progress == RUNNING && is_sound(device_scalars(context));
       index++) {
    /* alpha = r.z / p.Ap;  u += alpha p;  r -= alpha A p;  z = P(A) r;  p = z + beta p */
    cg_iteration(&ppcg->outer, index);
    solve_report(solve, 1);
  }
  cg_end(&ppcg->outer, index);
  return is_sound(device_scalars(context));
}

static void run(void *self, Solve *solve) {
  Ppcg *ppcg = self;
  ppcg->outer.tests_rr = solve->stop.rule == STOP_ABSOLUTE;
  if (!presteps_run(ppcg->cg, solve, ppcg->outer.tests_rr, true))
    return;
  double start_time = device_seconds(solve->system->context);
  ppcg->inner_iterations = 0;
  while (!iterate(ppcg, solve) && presteps_recover(solve))
    continue;
  solve->result.inner_iterations = ppcg->inner_iterations;
  solve->result.seconds_after_switch = device_seconds(solve->system->context) - start_time;
}

const Method PPCG = {.plan = plan,
                     .create = create,
                     .solve = run,
                     .formulas = {"sqrt(r.z) < eps * norm(r0)", "r.r < eps"},
                     .takes_preconditioner = true,
                     .absolute_rule_is_on_measure = true};
