/* CG around a preconditioner that is applied on its own: jac_block, a polynomial or a V-cycle. */
#ifndef TEALEAF_SOLVERS_PCG_H
#define TEALEAF_SOLVERS_PCG_H

#include "solvers/step.h"

typedef enum {
  PCG_CLASSIC, /* r.z and d.Ad each have a global sum */
  PCG_ONE_SUM, /* r.z and z.Az share one */
  PCG_CYCLE    /* likewise, but the preconditioner reads `rhs`, and finds both sums itself */
} PcgForm;

typedef struct {
  System *system;
  PcgForm form;
  bool tests_rr;   /* the stopping rule is on r.r, and not r.z */
  Element element; /* of the fields below; r is the system's work[0] */
  Buffer z, d[2], rhs;
  /* Finds z, and passes `flags` to launch_summed() with r.z as sum 0. */
  void (*precondition)(void *self, int flags);
  void *self;
} Pcg;

/* `scalars` are fresh, and their measure is r.r. */
void pcg_start(const Pcg *pcg, Scalars scalars);
void pcg_iteration(void *self, int index);

/* Exchanges the halos of z and d, and sums v.Av for v = z + share_of_d * beta * d. */
void sum_curvature(const System *system, Buffer z, Buffer d, double share_of_d, int flags);

/* u takes its steps in groups. This adds one that is left over, even if the device has stopped. */
void add_step_to_u(const System *system, Element element, Buffer d, double alpha);

/* Brings u up to date, in a form whose alpha is still that of the last iteration. */
void pcg_end(const Pcg *pcg, int iterations);

#endif
