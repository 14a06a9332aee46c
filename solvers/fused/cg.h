/* Preconditioned conjugate gradients, for every method that uses them. An iteration has three
 * parts:
 *
 *   precondition   z = M^-1 r, and beta from r.z
 *   dAd      alpha from d.Ad, or from z.Az by Chronopoulos and Gear's recurrence
 *   advance        d = z + beta d;  x += alpha d;  r -= alpha A d
 *
 * Its forms differ only in which parts share a kernel, and which share a global sum. In two-step
 * CG, one sum serves a round of two iterations. In the others, a round is one. */
#ifndef TEALEAF_SOLVERS_FUSED_CG_H
#define TEALEAF_SOLVERS_FUSED_CG_H

#include "solvers/solve.h"

/* One that is applied apart from CG's kernels: jac_block, a polynomial or a V-cycle. */
typedef struct {
  /* Finds z from r, and passes `flags` to launch_summed() with r.z as sum 0. */
  void (*apply)(void *self, int flags);
  void *self;
  Element element; /* of z and of the directions */
  Buffer z;
  Buffer scaled_r; /* if not NULL, it reads this for r, and also sums z.Az */
} Preconditioner;

enum { CG_WORK_FIELDS = 4, MOST_DIRECTIONS = 4 };

typedef struct {
  System *system;
  const struct Form *form;
  Preconditioner preconditioner; /* without `apply`, the kernels do what the settings say */
  bool has_one_sum;
  bool tests_rr; /* the stopping rule is on r.r, and not r.z */
  Transfer *halo;
  int period;                      /* the rounds that one exchange serves */
  Buffer z[2], d[MOST_DIRECTIONS]; /* round n reads number n of each, in rotation */
  double *x;
  const Batch *batch;
} Cg;

/* Collective. With the settings' own preconditioner, on the system's work fields. The first chooses
 * the form, sets how many of those it needs, and returns the depth of halo. */
int cg_plan(System *system);
Cg *cg_create(System *system);

/* With another preconditioner, and two fields for the directions. r is work[0]. */
Cg cg_around(System *system, Preconditioner preconditioner, Buffer d, Buffer next_d);

/* r is in work[0], `scalars` are fresh, and their measure is r.r. */
void cg_start(Cg *cg, double *x, Scalars scalars);
void cg_iteration(void *self, int index);

/* x takes its steps in groups. This adds those that are left over, even if the device has stopped.
 */
void cg_end(const Cg *cg, int rounds);

/* All three, until the device stops. */
void cg_solve(Cg *cg, Solve *solve);

/* The alpha that the last iteration used. */
double cg_last_alpha(const Cg *cg, Scalars scalars);

/* z = M^-1 r for the settings' preconditioner. With jac_diag, z must already hold r. */
Launch precondition_launch(const System *system, const double *r, double *z);

#endif
