/* One-pass CG for a mesh so small that a GPU keeps it in its registers and shared memory. One
 * launch then takes a whole batch of iterations. */
#include "solvers/fused/forms.h"

static Launch advance(const Cg *cg, int round, MAYBE_UNUSED bool updates_x) {
  const Operator *a = &cg->system->a;
  Launch launch =
      LAUNCH(&a->grid, cg_resident, cg_variant(cg, false), OPERATOR_OF(a), .z = cg->z[0],
             .spare_z = cg->z[1], .d = cg->d[0], .x = cg->x, .iterations = cg->batch->rounds);
  if (round != cg->batch->first)
    launch.parameters.box = (Box){0}; /* the batch's first launch has taken this round */
  return launch;
}

const Form ON_CHIP = {.advance = advance,
                      .steps = 1,
                      .rotation = 1,
                      .flags = DOES_ALL,
                      .work_fields = 3,
                      .z = {0, 1},
                      .d = {2}};
