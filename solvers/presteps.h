/* What Chebyshev and PPCG share: the CG iterations that open a solve, and bounds on the spectrum.
 */
#ifndef TEALEAF_SOLVERS_PRESTEPS_H
#define TEALEAF_SOLVERS_PRESTEPS_H

#include "solvers/fused/choice.h"

/* The Method's plan. */
int presteps_plan(System *system, int work_fields);

/* Runs CG, and estimates the spectrum if it is not yet known. With `is_brief`, one iteration is
 * enough once it is. Under Bristol's rule, each solve starts afresh. `tests_rr` says that the
 * solver's stopping rule is on r.r, and not r.z. Returns false if that ended the solve. Otherwise r
 * is in work[0], and the device has fresh scalars whose measure is r.r. */
bool presteps_run(Cg *cg, Solve *solve, bool tests_rr, bool is_brief);

/* For when the residual grows. Raises the upper bound to one that is certain, says so, and puts the
 * solve back to its start, and returns as presteps_run() does. If the bound was certain already,
 * the solve has broken down. */
bool presteps_recover(Solve *solve);

#endif
