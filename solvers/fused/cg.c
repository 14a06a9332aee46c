#include "solvers/fused/cg.h"

#include "solvers/linear/vectors.h"
#include "src/device/profile.h"

/* Sums v.Av for v = z + share_of_d * beta * d, having exchanged the halos of both. */
static void sum_dAd(const Cg *cg, int round, double share_of_d, int flags) {
  const Operator *a = &cg->system->a;
  Buffer z = cg->z[round % 2], d = cg_direction(cg, round);
  Launch launch = LAUNCH(&a->grid, cg_dAd, a->variant, OPERATOR_OF(a), .z = z, .d = d,
                         .share_of_d = share_of_d);
  launch_overlapped(&a->grid, a->halo, (FieldPair){DOUBLES, z, d}, 1, launch, flags);
}

/* Finds z and beta for a round, and with one sum, alpha too. */
static void precondition(const Cg *cg, int round) {
  const Preconditioner *m = &cg->preconditioner;
  int flags = FINISH_BETA | (cg->tests_rr ? 0 : FINISH_TEST);
  if (!m->apply) /* the advance has done it */
    return;
  if (!cg->has_one_sum) {
    m->apply(m->self, flags);
  } else if (m->scaled_r) {
    m->apply(m->self, flags | FINISH_RECURRENCE | FINISH_RESCALE);
  } else {
    m->apply(m->self, NO_GLOBAL_SUM);
    sum_dAd(cg, round, 0, flags | FINISH_ADD | FINISH_RECURRENCE);
  }
}

FieldPair cg_direction_and_z(const Cg *cg, int round) {
  return (FieldPair){cg->preconditioner.element, cg_direction(cg, round), cg->z[round % 2]};
}

/* One halo exchange serves `count` rounds, of which this is number `turn`. Each but the last also
 * updates as much of the halo as the later ones will read. */
static void advance(const Cg *cg, int round, bool updates_x, int turn, int count) {
  const Form *form = cg->form;
  const Grid *grid = &cg->system->a.grid;
  Launch launch = form->advance(cg, round, updates_x);
  int flags = form->flags ? form->flags : cg->tests_rr ? FINISH_TEST : NO_GLOBAL_SUM;
  if (turn < count - 1)
    launch.parameters.box = grid_around(grid, form->reach + form->steps * (count - 2 - turn));
  if (form->halos && turn == 0)
    launch_overlapped(grid, cg->halo, form->halos(cg, round), form->reach, launch, flags);
  else
    launch_summed(grid->context, launch, flags);
  grid->context->profile->work.operator_applications += form->steps;
}

void cg_advance(const Cg *cg, int round, bool updates_x) { advance(cg, round, updates_x, 0, 1); }

/* An iteration must end with the stopping test. The preconditioner therefore comes first if the
 * test is on r.r, and last if it is on r.z. */
void cg_iteration(void *self, int round) {
  const Cg *cg = self;
  if (cg->tests_rr)
    precondition(cg, round); /* z = M^-1 r;  beta */
  if (!cg->has_one_sum)
    sum_dAd(cg, round, 1, FINISH_ALPHA); /* alpha = r.z / d.Ad */
  /* d = z + beta d;  x += alpha d;  r -= alpha A d */
  advance(cg, round, (round + 1) % cg->form->rotation == 0, round % cg->period, cg->period);
  if (!cg->tests_rr)
    precondition(cg, round + 1);
}

/* Round -1, as a positive number: one less than a multiple of every form's rotation. */
enum { BEFORE_FIRST = 2 * 3 - 1 };

/* Finds the first z and its sums. alpha is still 0, so an advance only computes the sums. */
static void precondition_first_in_kernels(const Cg *cg, double rr) {
  const System *system = cg->system;
  const PreconditionerKind kind = system->settings.preconditioner;
  const bool is_diagonal = kind == PRECONDITIONER_DIAGONAL;
  if (kind != PRECONDITIONER_NONE)
    launch_summed(
        system->context,
        precondition_launch(&system->a, kind, system->work[0], system->work[!is_diagonal]),
        cg->has_one_sum ? NO_GLOBAL_SUM : PRECONDITIONS);
  if (cg->has_one_sum)
    cg_advance(cg, BEFORE_FIRST, false);
  else if (!is_diagonal)
    finish_on_host(system->context, PRECONDITIONS, sums_of(rr, 0, 0));
}

void cg_start(Cg *cg, double *x, Scalars scalars) {
  const System *system = cg->system;
  const Preconditioner *m = &cg->preconditioner;
  cg->x = x;
  scalars.iterations -= 1; /* the first test ends no iteration */
  scalars.w_scale =
      ldexp(1, -ilogb(operator_spectrum(&system->a, system->settings.preconditioner).highest));
  if (m->scaled_r) {
    scalars.scale = 1 / sqrt(scalars.measure);
    field_copy(&system->a.grid, m->element, m->scaled_r, scalars.scale, system->work[0]);
  }
  if (cg->tests_rr)
    finish(FINISH_TEST, &scalars, sums_of(scalars.measure, 0, 0));
  device_set_scalars(system->context, scalars);
  if (!m->apply)
    precondition_first_in_kernels(cg, scalars.measure);
  else if (!cg->tests_rr)
    precondition(cg, 0);
}

double cg_last_alpha(const Cg *cg, Scalars scalars) {
  return cg->has_one_sum && !cg->tests_rr ? scalars.previous_alpha : scalars.alpha;
}

void cg_end(const Cg *cg, int rounds) {
  Context *context = cg->system->context;
  const Scalars last = device_scalars(context);
  const int steps = cg->form->steps, left = rounds % cg->form->rotation * steps;
  const double alphas[] = {steps == 2 ? last.older_alpha : cg_last_alpha(cg, last),
                           steps == 2 ? last.oldest_alpha : last.older_alpha};
  if (left == 0)
    return;
  set_progress(context, RUNNING);
  for (int n = 0; n < left && n < 2; n++)
    device_launch(context, LAUNCH(&cg->system->a.grid, add_step, DOUBLES,
                                  .d = cg_directions(cg, rounds - n / steps)[n % steps], .x = cg->x,
                                  .alpha = alphas[n]));
  set_progress(context, (Progress)last.progress);
}

void cg_solve(Cg *cg, Solve *solve) {
  solve->batch = (Batch){BEFORE_FIRST, 1};
  cg->batch = &solve->batch;
  cg_start(cg, solve->x, solve_fresh_scalars(solve, 0));
  cg_end(cg, solve_iterate(solve, cg_iteration, cg));
}
