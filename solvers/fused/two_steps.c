/* Two iterations for each global sum. The sum has nine inner products, from which
 * finish_two_steps() in src/kernels/finish.h finds both iterations' alpha and beta. */
#include "solvers/fused/forms.h"

/* Takes both steps, each on as much of the halo as is read later. Returns the launch for the
 * sums. */
static Launch advance(const Cg *cg, MAYBE_UNUSED int round, MAYBE_UNUSED bool updates_x) {
  const Operator *a = &cg->system->a;
  const Grid *grid = &a->grid;
  transfer_now(cg->halo, (FieldPair){DOUBLES, cg->d[0], cg->z[0]});
  launch_over(grid->context,
              LAUNCH(grid, cg_update, cg_variant(cg, false), UPDATE_OF(cg, 0), .lags = true),
              grid_around(grid, cg->form->reach - 1));
  launch_over(grid->context, LAUNCH(grid, cg_update, cg_variant(cg, true), UPDATE_OF(cg, 1)),
              grid_around(grid, cg->form->reach - 2));
  return LAUNCH(grid, cg_products, cg_variant(cg, false), OPERATOR_OF(a), .z = cg->z[0],
                .older_z = cg->z[1]);
}

const Form TWO_STEPS = {.advance = advance,
                        .reach = 4,
                        .steps = 2,
                        .rotation = 1,
                        .flags = FINISH_TWO_STEPS,
                        .work_fields = CG_WORK_FIELDS,
                        .z = {0, 1},
                        .d = {2, 3}};

/* A tuned kernel does all that in one pass and, as in lean.c, stores no z. */
static Launch advance_in_one_pass(const Cg *cg, int round, bool updates_x) {
  const Operator *a = &cg->system->a;
  const Buffer *d = cg_directions(cg, round), *next = cg_directions(cg, round + 1);
  return LAUNCH(&a->grid, cg_two_steps, cg_variant(cg, updates_x), OPERATOR_OF(a), .d = d[0],
                .older_d = d[1], .next_d = next[0], .next_older_d = next[1], .x = cg->x,
                .counted = a->grid.tile);
}

static FieldPair both_directions(const Cg *cg, int round) {
  const Buffer *d = cg_directions(cg, round);
  return (FieldPair){DOUBLES, d[0], d[1]};
}

const Form LEAN_TWO_STEPS = {.advance = advance_in_one_pass,
                             .halos = both_directions,
                             .reach = 5,
                             .steps = 2,
                             .rotation = 2,
                             .flags = FINISH_TWO_STEPS,
                             .work_fields = CG_WORK_FIELDS,
                             .d = {2, 3, 0, 1}};
