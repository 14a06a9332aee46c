/* Updates the solver's scalars from a kernel's sums: the stopping test, alpha and beta. One thread
 * runs this, after every cell has been visited. */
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
  FINISH_RESCALE = 32,  /* multigrid's next residual is scaled by the last measure, which is r.r */
  FINISH_TWO_STEPS = 64 /* the sums are those below, from which the next two iterations follow */
};

/* Two-step CG's inner products, among z, s = alpha M^-1 A d (by which the last step reduced z) and
 * w = w_scale M^-1 A z. The first six are weighted by M, and the rest by A. */
enum { ZZ, ZS, SS, ZW, WS, WW, SAS, WAS, WAW };

/* Where M and the mass are both 1, a kernel sums only the face terms of the A-weighted products.
 * This adds their mass terms, which equal the M-weighted products. */
CELL_FUNCTION Sums with_unit_masses(Sums sums) {
  sums.of[SAS] += sums.of[SS];
  sums.of[WAS] += sums.of[WS];
  sums.of[WAW] += sums.of[WW];
  return sums;
}

/* A long run of fixed iterations drives its sums down to where underflow leaves only noise. */
CELL_FUNCTION double above_noise(double sum) { return fabs(sum) < 1e-280 ? 0 : sum; }

CELL_FUNCTION void finish_test(GLOBAL Scalars *s, double measure) {
  s->previous_measure = s->measure;
  s->measure = measure;
  s->tests += 1;
  s->iterations += 1;
  /* A negative target asks for a fixed number of iterations. */
  if (!(measure >= 0 && measure < 1e308))
    s->progress = BROKEN_DOWN;
  else if (measure < s->target || (measure == 0 && s->target == 0))
    s->progress = CONVERGED;
  else if (s->iterations >= s->limit)
    s->progress = AT_LIMIT;
}

CELL_FUNCTION void finish_beta(GLOBAL Scalars *s, double rz) {
  s->older_beta = s->previous_beta;
  s->previous_beta = s->beta;
  s->beta = s->rz == 0 ? 0 : rz / s->rz;
  s->rz = rz;
}

CELL_FUNCTION void finish_alpha(GLOBAL Scalars *s, double dAd) {
  s->dAd = dAd;
  s->oldest_alpha = s->older_alpha;
  s->older_alpha = s->previous_alpha;
  s->previous_alpha = s->alpha;
  s->alpha = dAd == 0 ? 0 : s->rz / dAd;
}

/* The squared norm of a w + b s. The explicit fma() here and below makes the host and the device
 * round alike. */
CELL_FUNCTION double squared_norm(double a, double b, double ww, double ws, double ss) {
  return fma(a, fma(a, ww, 2 * b * ws), b * b * ss);
}

/* Finds alpha and beta for the next two iterations. Assuming orthogonal residuals would need fewer
 * sums, but takes three times the iterations on an ill-conditioned problem. */
CELL_FUNCTION void finish_two_steps(GLOBAL Scalars *s, Sums sums) {
  const double *m = sums.of, zaz = m[ZW] / s->w_scale;
  if (s->takes_two) {
    s->iterations += 1;
    s->measure = s->rz;
  }
  finish_test(s, above_noise(m[ZZ]));
  finish_beta(s, s->measure);
  double share = s->alpha == 0 ? 0 : s->beta / s->alpha; /* of s in the new M^-1 A d */
  double dAd = fma(s->beta * s->beta, s->dAd, fma(2 * share, m[ZS], zaz));
  if (!(dAd > 0)) {
    s->beta = share = 0;
    dAd = zaz;
  }
  finish_alpha(s, dAd);

  /* The first step subtracts t = a w + b s from z. Predict the sums after it. */
  const double a = s->alpha / s->w_scale, b = s->alpha * share;
  const double zt = fma(a, m[ZW], b * m[ZS]), tt = squared_norm(a, b, m[WW], m[WS], m[SS]);
  const double zat = fma(a, m[WW], b * m[WS]) / s->w_scale;
  const double rz = fma(-2.0, zt, m[ZZ] + tt), beta = rz / m[ZZ];
  const double next_zaz = fma(-2.0, zat, zaz + squared_norm(a, b, m[WAW], m[WAS], m[SAS]));
  dAd = fma(beta, fma(beta, dAd, 2 * (zt - tt) / s->alpha), next_zaz);

  /* Skip the second step if the prediction meets the target or is lost in rounding. The next pass
   * then sums the actual residual. */
  const double noise = 1e-11;
  const bool is_sound =
      s->alpha > 0 && rz > noise * (a * a * m[WW]) && dAd > noise * (a * a * m[WAW]);
  s->takes_two = s->iterations + 1 < s->limit && (is_sound ? rz >= s->target : s->target < 0);
  finish_beta(s, s->takes_two && is_sound ? rz : 0);
  finish_alpha(s, s->takes_two && is_sound ? dAd : 0);
}

CELL_FUNCTION void record_measure(GLOBAL SolverState *state, GLOBAL const Scalars *s) {
  state->recent_measures[(unsigned)s->iterations % RECENT_ITERATIONS] = s->measure;
}

CELL_FUNCTION void finish(int flags, GLOBAL Scalars *s, Sums sums) {
  if (flags & FINISH_ADD)
    sums = sums_added(s->sums, sums);
  s->sums = sums;
  if (flags & FINISH_TEST)
    finish_test(s, above_noise(sums.of[0]));
  if (flags & FINISH_TWO_STEPS)
    finish_two_steps(s, sums);
  if (flags & FINISH_BETA)
    finish_beta(s, above_noise(sums.of[0] / s->scale));
  if (flags & FINISH_RESCALE) {
    s->previous_scale = s->scale;
    s->scale = s->measure > 0 ? 1 / sqrt(s->measure) : s->scale;
  }
  if (flags & FINISH_ALPHA)
    finish_alpha(s, sums.of[1]);
  if (flags & FINISH_RECURRENCE) {
    double dAd = fma(-s->beta * s->beta, s->dAd, sums.of[1]);
    if (!(dAd > 0)) { /* lost to cancellation: restart with d = z */
      s->beta = 0;
      dAd = sums.of[1];
    }
    finish_alpha(s, dAd);
  }
}

/* The entry point for models. It does nothing once the solve has stopped. */
CELL_FUNCTION void finish_if_running(int flags, GLOBAL SolverState *state, Sums sums) {
  GLOBAL Scalars *s = &state->scalars;
  if (s->progress != RUNNING)
    return;
  finish(flags, s, sums);
  if (flags & FINISH_TWO_STEPS)
    state->recent_measures[(unsigned)(s->iterations - 1) % RECENT_ITERATIONS] = s->previous_measure;
  if (flags & (FINISH_TEST | FINISH_TWO_STEPS))
    record_measure(state, s);
}

#endif
