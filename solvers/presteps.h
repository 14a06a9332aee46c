/* What Chebyshev and PPCG share: the CG iterations that open a solve, and bounds on the spectrum.
 */
#ifndef TEALEAF_SOLVERS_PRESTEPS_H
#define TEALEAF_SOLVERS_PRESTEPS_H

#include "solvers/fused/choice.h"

/* Method.plan for both solvers: sets the number of work fields, and returns the depth of halo. */
int presteps_plan(System *system, int work_fields);

/* Runs CG, and estimates the spectrum if it is not yet known. With `is_brief` and a known spectrum,
 * one iteration is enough. HANDOVER_BRISTOL estimates it afresh in each solve. `tests_rr` says that
 * the solver's stopping rule is on r.r, and not r.z. Returns false if the solve is over. Otherwise
 * r is in work[0], and the device has fresh scalars whose measure is r.r. */
bool presteps_run(Cg *cg, Solve *solve, bool tests_rr, bool is_brief);

/* For when the residual grows. Raises the upper eigenvalue bound to a guaranteed one, prints a
 * note, restarts the solve, and returns as presteps_run() does. If the bound was guaranteed
 * already, the solve has broken down. */
bool presteps_recover(Solve *solve);

#endif
