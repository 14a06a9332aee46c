/* CG with a preconditioner that has launches of its own: jac_block, a polynomial or a V-cycle. The
 * advance updates r, from which the preconditioner finds z. */
#include "solvers/fused/forms.h"

#define VECTORS_OF(cg, round)                                                                      \
  OPERATOR_OF(&(cg)->system->a), .z = (cg)->preconditioner.z, .d = cg_direction(cg, round),        \
                                 .next_d = cg_direction(cg, (round) + 1),                          \
                                 .r = (cg)->system->work[0], .x = (cg)->x

static int variant_of(const Cg *cg, bool updates_x) {
  return cg->system->a.variant | (int)cg->preconditioner.element | (updates_x ? UPDATES_X : 0);
}

static Launch advance(const Cg *cg, int round, bool updates_x) {
  return LAUNCH(&cg->system->a.grid, pcg_advance, variant_of(cg, updates_x), VECTORS_OF(cg, round));
}

const Form APART = {.advance = advance, .steps = 1, .rotation = 2, .work_fields = CG_WORK_FIELDS};

/* A V-cycle sums z.Az itself, so no pass has exchanged the halos before this one. */
static Launch advance_after_cycle(const Cg *cg, int round, bool updates_x) {
  return LAUNCH(&cg->system->a.grid, mg_advance, variant_of(cg, updates_x), VECTORS_OF(cg, round),
                .scaled_r = cg->preconditioner.scaled_r);
}

static const Form AFTER_CYCLE = {.advance = advance_after_cycle,
                                 .halos = cg_direction_and_z,
                                 .reach = 1,
                                 .steps = 1,
                                 .rotation = 2};

Cg cg_around(System *system, Preconditioner preconditioner, Buffer d, Buffer next_d) {
  return (Cg){.system = system,
              .form = preconditioner.scaled_r ? &AFTER_CYCLE : &APART,
              .preconditioner = preconditioner,
              .has_one_sum = preconditioner.scaled_r,
              .halo = system->a.halo,
              .period = 1,
              .z = {preconditioner.z, preconditioner.z},
              .d = {d, next_d}};
}
