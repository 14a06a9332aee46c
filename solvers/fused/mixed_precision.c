/* CG around a V-cycle, with its vectors in the cycle's precision, which is usually single. Two
 * iterations in three update only the cycle's copy of r. The third adds all three steps to x, and
 * takes A times their sum from r, in double precision. So x and r stay as accurate as in any CG,
 * and the update moves a fifth fewer bytes. These are the "reliable updates" of Sleijpen and van
 * der Vorst. */
#include "solvers/fused/mixed_precision.h"

#include "solvers/fused/forms.h"

/* A float's rounding lasts until the next update. If A's condition is below this, the residual
 * would fall past that rounding in three iterations, so every iteration updates. */
static const double LEAST_CONDITION_TO_DEFER = 10;

/* With `steps` of 0, x and r are left alone. */
static Launch advance_by(const Cg *cg, int round, int steps) {
  const Operator *a = &cg->system->a;
  const int variant = a->variant | (int)cg->preconditioner.element | (steps > 0 ? UPDATES_X : 0);
  return LAUNCH(&a->grid, mg_advance, variant, ADVANCE_OF(cg, round), .steps = steps,
                .older_d = cg_direction(cg, steps > 2 ? round - 1 : round),
                .scaled_r = cg->preconditioner.scaled_r);
}

static Launch advance_deferring(const Cg *cg, int round, bool updates_x) {
  return advance_by(cg, round, updates_x ? round % MIXED_CG_DIRECTIONS + 1 : 0);
}

static Launch advance_at_once(const Cg *cg, int round, MAYBE_UNUSED bool updates_x) {
  return advance_by(cg, round, 1);
}

/* A V-cycle sums z.Az itself, so no pass has exchanged the halos before the advance. */
#define AFTER_A_CYCLE                                                                              \
  .halos = cg_direction_and_z, .reach = 1, .steps = 1, .rotation = MIXED_CG_DIRECTIONS
static const Form DEFERRING = {.advance = advance_deferring, AFTER_A_CYCLE};
static const Form AT_ONCE = {.advance = advance_at_once, AFTER_A_CYCLE};

Cg mixed_cg_create(System *system, Preconditioner cycle) {
  Cg cg = cg_around(system, cycle, NULL, NULL);
  cg.has_one_sum = cg.tests_rr = true;
  for (int n = 0; n < MIXED_CG_DIRECTIONS; n++)
    cg.d[n] = field_create(&system->a.grid, cycle.element);
  return cg;
}

/* Brings x and r up to date by a round whose own step is 0, and repeats the last test with that r.
 */
static void catch_up(const Cg *cg, const Solve *solve, int rounds) {
  Scalars scalars = device_scalars(cg->system->context);
  finish_alpha(&scalars, 0);
  scalars.iterations -= 1;
  scalars.progress = RUNNING;
  device_set_scalars(cg->system->context, scalars);
  cg_advance(cg, rounds, true);
  solve_revise_history(solve);
}

/* If the copy of r meets the stopping rule and r itself does not, CG starts again from there. */
void mixed_cg_solve(Cg *cg, Solve *solve) {
  Context *context = cg->system->context;
  cg->form = operator_condition(&cg->system->a) >= LEAST_CONDITION_TO_DEFER ? &DEFERRING : &AT_ONCE;
  for (;; solve_restart(solve)) {
    cg_start(cg, solve->x, solve_fresh_scalars(solve, 0));
    const int rounds = solve_iterate(solve, cg_iteration, cg);
    if (cg->form == &DEFERRING && rounds % MIXED_CG_DIRECTIONS != 0 &&
        device_scalars(context).progress != BROKEN_DOWN)
      catch_up(cg, solve, rounds);
    if (device_scalars(context).progress != RUNNING)
      return;
  }
}
