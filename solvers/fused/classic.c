/* Two passes and two global sums. The first pass finds d.Ad. The second finds A d again, which
 * costs less than storing it would, and updates every vector. */
#include "solvers/fused/forms.h"

static Launch advance(const Cg *cg, int round, bool updates_x) {
  return LAUNCH(&cg->system->a.grid, cg_update, cg_variant(cg, updates_x),
                UPDATE_OF(cg, round % 2));
}

const Form CLASSIC = {.advance = advance,
                      .steps = 1,
                      .rotation = 2,
                      .flags = PRECONDITIONS,
                      .work_fields = CG_WORK_FIELDS,
                      .z = {0, 1},
                      .d = {2, 3}};
