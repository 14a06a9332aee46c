/* Solves A v = r for the error v in an answer whose residual is r: with the system's own method, or
 * with multigrid where that does not get there. Calls are collective. */
#ifndef TEALEAF_PHYSICS_CORRECTION_H
#define TEALEAF_PHYSICS_CORRECTION_H

#include "solvers/linear/solve.h"

/* A system, with fields on its grid. */
typedef struct {
  System *system;
  double *v, *r;
} ErrorEquation;

/* Starts as zeros, but for own.system. The rest is made when it is first needed. */
typedef struct {
  ErrorEquation own;
  ErrorEquation multigrid; /* with a copy of A, since it needs halos of another depth */
  ErrorEquation cycle;     /* likewise, with the levels that the user chose */
} Corrector;

typedef enum { BY_OWN_METHOD, BY_MULTIGRID } CorrectionMethod;

typedef struct {
  Progress progress;
  int iterations;
} Correction;

/* Whether the own system's two fields could be had. */
bool corrector_has_room(Corrector *corrector);

/* Whether BY_MULTIGRID, which works in double precision, is any different from BY_OWN_METHOD. */
bool corrector_has_second_method(const Corrector *corrector);

/* r is in the own system's work[0], and its magnitudes add up to `total`. This aims to cut it to
 * `reduction` of itself. It leaves v in own.v and, unless it broke down, r - A v in work[0]. */
Correction corrector_solve(Corrector *corrector, CorrectionMethod method, double total,
                           double reduction);

/* Replaces a field on the own system's grid by what one cycle, in double precision, makes of it. */
void corrector_cycle(Corrector *corrector, double *v);

/* After an interruption, or a change in the own system's A. */
void corrector_refresh(Corrector *corrector);

#endif
