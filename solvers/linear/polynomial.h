/* Chebyshev's recurrence, which is the whole of one solver and the inside of PPCG. With bounds on
 * the spectrum of M^-1 A it needs no global sum. From z = M^-1 r, each step is
 *
 *   d = a d + b z;   x += d;   z -= M^-1 A d */
#ifndef TEALEAF_SOLVERS_LINEAR_POLYNOMIAL_H
#define TEALEAF_SOLVERS_LINEAR_POLYNOMIAL_H

#include "solvers/linear/solve.h"

enum { POLYNOMIAL_FIELDS = 4 };

typedef struct {
  System *system;
  double *z, *d, *next_z, *next_d;
  double centre, radius; /* of the spectrum */
  double rho;            /* the recurrence's state: 0 before its first step */
} Polynomial;

Polynomial polynomial_create(System *system, double *const fields[POLYNOMIAL_FIELDS]);

/* z = M^-1 r, for the r in work[0], which may be one of its own fields. Then it restarts. */
void polynomial_start(Polynomial *polynomial);

/* Begins a new recurrence from the present z, on the system's spectrum. */
void polynomial_restart(Polynomial *polynomial);

/* One step, after an exchange of halos. */
void polynomial_step(Polynomial *polynomial, double *x);

/* The launch that takes the next `count` steps, which only a tuned kernel can do for more than one.
 * z and d then name its results. */
Launch polynomial_steps_launch(Polynomial *polynomial, int count, bool is_tuned, double *x);

/* The launch that adds one more step to x without keeping z up, and sums r.x. */
Launch polynomial_last_step(Polynomial *polynomial, double *x);

/* r.r and r.z over all ranks, where r = M z. */
Sums polynomial_norms(const Polynomial *polynomial);

#endif
