/* Conjugate gradients with any of the deck's preconditioners. It uses up to four work fields. */
#ifndef TEALEAF_SOLVERS_CG_H
#define TEALEAF_SOLVERS_CG_H

#include "solvers/step.h"

typedef struct Cg Cg;

enum { CG_WORK_FIELDS = 4 };

/* Collective. Chooses the form, and returns the depth of halo that it needs. */
int cg_plan(System *system);
Cg *cg_create(System *system);

/* r is in work[0], `scalars` are fresh, and their measure is r.r. The test is on r.z. */
void cg_start(Cg *cg, Scalars scalars);
void cg_iteration(void *self, int index);

/* Brings u up to date. */
void cg_end(const Cg *cg, int iterations);

/* The alpha that the last iteration used. */
double cg_last_alpha(const Cg *cg, Scalars scalars);

#endif
