/* The method of conjugate residuals, as an example of a new solver. It is like CG, but each iterate
 * has the least residual, and not the least error. docs/solvers.md says how to add it. */
#include "solvers/linear/solve.h"
#include "solvers/linear/vectors.h"

enum { R, P, AR, AP, VECTORS };

static int plan(System *system) {
  system->work_fields = VECTORS;
  return system->settings.halo_depth = 1;
}

static void run(MAYBE_UNUSED void *self, Solve *solve) {
  const Operator *a = &solve->system->a;
  double *const *work = solve->system->work;
  double *x = solve->x, *r = work[R], *p = work[P], *Ar = work[AR], *Ap = work[AP];

  double rAr = 0;
  while (solve_goes_on(solve, vector_dot(a, r, r))) {
    operator_apply(a, r, Ar);
    const double next_rAr = vector_dot(a, r, Ar), beta = ratio(next_rAr, rAr); /* 0 at first */
    vector_xpay(a, r, beta, p);                                                /* p = r + beta p */
    vector_xpay(a, Ar, beta, Ap); /* A p = A r + beta A p */
    rAr = next_rAr;
    const double alpha = ratio(rAr, vector_dot(a, Ap, Ap));
    vector_axpy(a, alpha, p, x);   /* x += alpha p */
    vector_axpy(a, -alpha, Ap, r); /* r -= alpha A p */
  }
}

const Method CONJUGATE_RESIDUALS = {
    .plan = plan, .solve = run, .formulas = {"norm(r) < eps * norm(r0)", "norm(r) < eps"}};
