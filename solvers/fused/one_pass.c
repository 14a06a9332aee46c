/* One pass and one global sum, after Chronopoulos and Gear: d.Ad follows from z.Az by a recurrence.
 * For that sum the pass finds the new z one cell ahead too, and so reads two cells of halo. */
#include "solvers/fused/forms.h"

static Launch advance(const Cg *cg, int round, bool updates_x) {
  return LAUNCH(&cg->system->a.grid, cg_pass, cg_variant(cg, updates_x), UPDATE_OF(cg, round % 2));
}

const Form ONE_PASS = {.advance = advance,
                       .halos = cg_direction_and_z,
                       .reach = 2,
                       .steps = 1,
                       .rotation = 2,
                       .flags = DOES_ALL,
                       .work_fields = CG_WORK_FIELDS,
                       .z = {1, 0},
                       .d = {2, 3}};

/* With jac_block, the pass must look a whole block ahead. Only a tuned kernel does that. */
static Launch advance_blocks(const Cg *cg, int round, bool updates_x) {
  return LAUNCH(&cg->system->a.grid, cg_block_pass, cg_variant(cg, updates_x),
                UPDATE_OF(cg, round % 2));
}

const Form BLOCK_PASS = {.advance = advance_blocks,
                         .halos = cg_direction_and_z,
                         .reach = BLOCK_ROWS + 1,
                         .steps = 1,
                         .rotation = 2,
                         .flags = DOES_ALL,
                         .work_fields = CG_WORK_FIELDS,
                         .z = {0, 1},
                         .d = {2, 3}};
