/* A linear solver: any of the methods, for any right-hand side. Calls are collective. */
#ifndef TEALEAF_SOLVERS_SYSTEM_H
#define TEALEAF_SOLVERS_SYSTEM_H

#include "solvers/linear/solve.h"

/* Not collective. The layout's row_group: the blocks of jac_block must not straddle ranks. */
int system_row_group(const SolverSettings *settings);

/* `system` has its context, settings and layout, and A's variant, axes and weights. This gives A
 * its grid, on which the caller makes the coefficients. It refuses at once a mesh that memory
 * cannot hold with `own_fields` more. */
void system_create(System *system, int own_fields);

/* A was plain, and is to be stored from now on, on the same grid. This makes its faces and masses,
 * and leaves its c, if it had one, to the caller. */
void system_store(System *system);

/* A rule under which the method cuts a residual of this norm to `reduction` of itself, at least. */
Stop system_stop_after(const System *system, double norm, double reduction);

/* Fills in the result, but for its checks, and returns why the method stopped. The device has then
 * finished. */
Progress system_solve(System *system, Solve *solve);

/* After a breakdown: whatever overflowed has left NaNs, which a coefficient of 0 would not remove.
 */
void system_clear_work(const System *system);

/* After a solve that broke down or was interrupted, or a change in A: the next starts afresh. */
void system_reset(System *system);

#endif
