/* CG with a preconditioner that has launches of its own: jac_block or a polynomial. The advance
 * updates r, from which the preconditioner finds z. */
#include "solvers/fused/forms.h"

static Launch advance(const Cg *cg, int round, bool updates_x) {
  const Operator *a = &cg->system->a;
  return LAUNCH(&a->grid, pcg_advance, a->variant | (updates_x ? UPDATES_X : 0),
                ADVANCE_OF(cg, round));
}

const Form APART = {.advance = advance, .steps = 1, .rotation = 2, .work_fields = CG_WORK_FIELDS};

Cg cg_around(System *system, Preconditioner preconditioner, Buffer d, Buffer next_d) {
  return (Cg){.system = system,
              .form = &APART,
              .preconditioner = preconditioner,
              .halo = system->a.halo,
              .period = 1,
              .z = {preconditioner.z, preconditioner.z},
              .d = {d, next_d}};
}
