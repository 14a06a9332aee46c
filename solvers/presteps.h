/* What Chebyshev and PPCG share: the CG iterations that open a step, and bounds on the spectrum. */
#ifndef TEALEAF_SOLVERS_PRESTEPS_H
#define TEALEAF_SOLVERS_PRESTEPS_H

#include "solvers/cg.h"

/* The Method's plan, but for its work fields. */
int presteps_plan(System *system);

/* Runs CG, and estimates the spectrum if it is not yet known. With `is_brief`, one iteration is
 * enough once it is. Under Bristol's rule, each step starts afresh. `tests_rr` says that the
 * solver's stopping rule is on r.r, and not r.z. Returns false if that ended the step. Otherwise r
 * is in work[0], and the device has fresh scalars whose measure is r.r. */
bool presteps_run(Cg *cg, Step *step, bool tests_rr, bool is_brief);

/* For when the residual grows. Raises the upper bound to one that is certain, says so, and puts the
 * step back to its start, leaving things as presteps_run() does. Fails the run if the bound was
 * certain already. */
void presteps_recover(Step *step);

#endif
