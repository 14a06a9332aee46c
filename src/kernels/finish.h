/* What becomes of a kernel's sums. One thread runs this, after every cell has been visited. */
#ifndef TEALEAF_SRC_KERNELS_FINISH_H
#define TEALEAF_SRC_KERNELS_FINISH_H

#include "src/kernels/arguments.h"

/* With no flag, the sums are only stored. */
enum {
  FINISH_ADD = 1,         /* add the stored sums first */
  FINISH_TEST = 2,        /* an iteration has ended, and sum 0 is its measure */
  FINISH_BETA = 4,        /* sum 0 is r.z */
  FINISH_ALPHA = 8,       /* sum 1 is p.Ap */
  FINISH_RECURRENCE = 16, /* sum 1 is z.Az, from which p.Ap follows */
  FINISH_RESCALE = 32 /* multigrid's next residual is scaled by the last measure, which is r.r */
};

/* A long run of fixed iterations drives its sums down to where underflow leaves only noise. */
CELL_FUNCTION double above_noise(double sum) { return fabs(sum) < 1e-280 ? 0 : sum; }

CELL_FUNCTION void finish_test(GLOBAL Scalars *s, double measure) {
  s->measure = measure;
  s->iterations += 1;
  /* A negative target asks for a fixed number of iterations. */
  if (!(measure >= 0 && measure < 1e308))
    s->progress = BROKEN_DOWN;
  else if (measure < s->target || (measure == 0 && s->target == 0))
    s->progress = CONVERGED;
  else if (s->iterations >= s->limit)
    s->progress = AT_LIMIT;
}

CELL_FUNCTION void finish_alpha(GLOBAL Scalars *s, double curvature) {
  s->curvature = curvature;
  s->older_alpha = s->previous_alpha;
  s->previous_alpha = s->alpha;
  s->alpha = curvature == 0 ? 0 : s->rz / curvature;
}

CELL_FUNCTION void finish(int flags, GLOBAL Scalars *s, Sums sums) {
  if (flags & FINISH_ADD)
    sums = sums_added(s->sums, sums);
  s->sums = sums;
  if (flags & FINISH_TEST)
    finish_test(s, above_noise(sums.of[0]));
  if (flags & FINISH_BETA) {
    double rz = above_noise(sums.of[0] / s->scale);
    s->previous_beta = s->beta;
    s->beta = s->rz == 0 ? 0 : rz / s->rz;
    s->rz = rz;
  }
  if ((flags & FINISH_RESCALE) && s->measure > 0)
    s->scale = 1 / sqrt(s->measure);
  if (flags & FINISH_ALPHA)
    finish_alpha(s, sums.of[1]);
  if (flags & FINISH_RECURRENCE) {
    /* The host and the device must round it alike. */
    double curvature = fma(-s->beta * s->beta, s->curvature, sums.of[1]);
    if (!(curvature > 0)) { /* rounding has eaten it: start again along z */
      s->beta = 0;
      curvature = sums.of[1];
    }
    finish_alpha(s, curvature);
  }
}

/* What a model calls. */
CELL_FUNCTION void finish_if_running(int flags, GLOBAL SolverState *state, Sums sums) {
  GLOBAL Scalars *s = &state->scalars;
  if (s->progress != RUNNING)
    return;
  finish(flags, s, sums);
  if (flags & FINISH_TEST)
    state->recent_measures[(unsigned)s->iterations % RECENT_ITERATIONS] = s->measure;
}

#endif
