/* The forms of fused CG. Each is described in its file, and choice.c chooses among them. */
#ifndef TEALEAF_SOLVERS_FUSED_FORMS_H
#define TEALEAF_SOLVERS_FUSED_FORMS_H

#include "solvers/fused/cg.h"

extern const Form CLASSIC;                   /* classic.c */
extern const Form ONE_PASS, BLOCK_PASS;      /* one_pass.c */
extern const Form LEAN;                      /* lean.c */
extern const Form ON_CHIP;                   /* on_chip.c */
extern const Form TWO_STEPS, LEAN_TWO_STEPS; /* two_steps.c */
extern const Form APART;                     /* apart.c */

/* CG with a separate preconditioner, and two fields for the directions. r is work[0]. */
Cg cg_around(System *system, Preconditioner preconditioner, Buffer d, Buffer next_d);

/* The arguments of cg_update and the kernels like it: read z[from] and d[from], write the
 * others. */
#define UPDATE_OF(cg, from)                                                                        \
  OPERATOR_OF(&(cg)->system->a), .z = (cg)->z[from], .d = (cg)->d[from],                           \
                                 .next_z = (cg)->z[!(from)], .next_d = (cg)->d[!(from)],           \
                                 .x = (cg)->x, .counted = (cg)->system->a.grid.tile

/* Those of pcg_advance and mg_advance. */
#define ADVANCE_OF(cg, round)                                                                      \
  OPERATOR_OF(&(cg)->system->a), .z = (cg)->preconditioner.z, .d = cg_direction(cg, round),        \
                                 .next_d = cg_direction(cg, (round) + 1),                          \
                                 .r = (cg)->system->work[0], .x = (cg)->x

#endif
