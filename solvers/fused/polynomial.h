/* The Chebyshev recurrence on deep halos: the whole of one solver, and the inside of PPCG. */
#ifndef TEALEAF_SOLVERS_FUSED_POLYNOMIAL_H
#define TEALEAF_SOLVERS_FUSED_POLYNOMIAL_H

#include "solvers/solve.h"

enum { POLYNOMIAL_FIELDS = 4 };

typedef struct {
  System *system;
  Transfer *deep_halo;
  int steps_per_pass;
  double *z, *d, *next_z, *next_d;
  double centre, radius; /* of the spectrum */
  double rho;            /* the recurrence's state: 0 before its first step */
} Polynomial;

/* Settles the settings' halo depth, and returns the cells of halo that it needs. */
int polynomial_plan(System *system);

Polynomial polynomial_create(System *system, double *const fields[POLYNOMIAL_FIELDS]);

/* z = M^-1 r, for the r in work[0], which may be one of its own fields. Then it restarts. */
void polynomial_start(Polynomial *polynomial);

/* Begins a new recurrence from the present z, on the system's spectrum. */
void polynomial_restart(Polynomial *polynomial);

/* Takes so many steps, adding each to x. */
void polynomial_advance(Polynomial *polynomial, int steps, double *x);

/* The launch that adds one more step to x without keeping z up, and sums r.x. */
Launch polynomial_last_step(Polynomial *polynomial, double *x);

/* r.r and r.z over all ranks, where r = M z. */
Sums polynomial_norms(const Polynomial *polynomial);

#endif
