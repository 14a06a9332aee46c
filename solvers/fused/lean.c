/* One-pass CG that stores no z. A tuned kernel recovers it from the last two directions, by
 * applying A once more, which takes another cell of halo. */
#include "solvers/fused/forms.h"

static Buffer older_direction(const Cg *cg, int round) { return cg_direction(cg, round + 2); }

static Launch advance(const Cg *cg, int round, bool updates_x) {
  const Operator *a = &cg->system->a;
  return LAUNCH(&a->grid, cg_lean, cg_variant(cg, updates_x), OPERATOR_OF(a),
                .older_d = older_direction(cg, round), .d = cg_direction(cg, round),
                .next_d = cg_direction(cg, round + 1), .x = cg->x, .counted = a->grid.tile);
}

/* The older direction still has the halo from its own round, which is enough for two iterations. */
static FieldPair halos(const Cg *cg, int round) {
  return (FieldPair){DOUBLES, cg_direction(cg, round),
                     cg->period > 2 ? older_direction(cg, round) : NULL};
}

const Form LEAN = {.advance = advance,
                   .halos = halos,
                   .reach = 3,
                   .steps = 1,
                   .rotation = 3,
                   .flags = DOES_ALL,
                   .work_fields = 3,
                   .d = {2, 1, 0}};
