/* Conjugate gradients with fused kernels, which finds the iterates of ../cg.c. alpha and beta stay
 * on the device, the direction is called d, and A d is never stored. An iteration has three parts:
 *
 *   precondition   z = M^-1 r, and beta from r.z
 *   find alpha     from d.Ad, or from z.Az by Chronopoulos and Gear's recurrence
 *   advance        d = z + beta d;  x += alpha d;  r -= alpha A d
 *
 * A Form says which parts share a kernel, and which share a global sum. A round is what one test of
 * the stopping rule ends: one iteration, or in two-step CG two. */
#ifndef TEALEAF_SOLVERS_FUSED_CG_H
#define TEALEAF_SOLVERS_FUSED_CG_H

#include <stddef.h>

#include "solvers/linear/solve.h"

/* A preconditioner with launches of its own: jac_block, a polynomial or a V-cycle. */
typedef struct {
  /* Finds z from r, and passes `flags` to launch_summed() with r.z as sum 0. */
  void (*apply)(void *self, int flags);
  void *self;
  Element element; /* of z and of the directions */
  Buffer z;
  Buffer scaled_r; /* if not NULL, `apply` reads this in place of r, and also sums z.Az */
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

typedef struct Form {
  /* The launch that takes a round's steps. To save traffic, x is updated only in some rounds. */
  Launch (*advance)(const Cg *cg, int round, bool updates_x);
  /* The fields whose halos that launch needs. NULL if it has them already. */
  FieldPair (*halos)(const Cg *cg, int round);
  int reach;       /* the depth of those halos */
  int steps;       /* in a round */
  int rotation;    /* the rounds whose directions it keeps; x is updated once in so many */
  int flags;       /* FINISH_ flags, for the other parts that the launch does */
  int work_fields; /* how many it needs, unless it is given a Preconditioner */
  int z[2], d[MOST_DIRECTIONS]; /* indices into work[]; r starts in work[0] */
} Form;

enum { PRECONDITIONS = FINISH_TEST | FINISH_BETA, DOES_ALL = PRECONDITIONS | FINISH_RECURRENCE };

/* The directions that a round starts from, the newest first. */
static inline const Buffer *cg_directions(const Cg *cg, int round) {
  return cg->d + (ptrdiff_t)(round % cg->form->rotation) * cg->form->steps;
}

static inline Buffer cg_direction(const Cg *cg, int round) { return cg_directions(cg, round)[0]; }

/* The variant of a kernel that applies jac_diag itself. */
static inline int cg_variant(const Cg *cg, bool updates_x) {
  return scaled_variant(&cg->system->a, cg->system->settings.preconditioner) |
         (updates_x ? UPDATES_X : 0);
}

/* What most forms exchange. */
FieldPair cg_direction_and_z(const Cg *cg, int round);

/* r is in work[0], `scalars` are fresh, and their measure is r.r. */
void cg_start(Cg *cg, double *x, Scalars scalars);
void cg_iteration(void *self, int round);

/* A round's last part alone, with its exchange and its sums. */
void cg_advance(const Cg *cg, int round, bool updates_x);

/* Adds to x the steps since its last update, even if the device has stopped. */
void cg_end(const Cg *cg, int rounds);

/* cg_start(), cg_iteration() until the solve stops, and cg_end(). */
void cg_solve(Cg *cg, Solve *solve);

/* The alpha that the last iteration used. */
double cg_last_alpha(const Cg *cg, Scalars scalars);

#endif
