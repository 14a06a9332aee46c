#include "solvers/fused/cg.h"

#include <limits.h>
#include <stddef.h>

#include "comms/ranks.h"
#include "src/base/memory.h"
#include "src/device/profile.h"

/* How the advance is done. A round is one advance, which takes one iteration's step or two. */
typedef struct Form {
  Launch (*advance)(const Cg *cg, int index, bool updates_x);
  int steps;       /* in a round */
  int rotation;    /* the rounds whose directions it keeps; x is updated once in so many */
  int reach;       /* of the halo that it needs for itself; 0 if the dAd's serves */
  int work_fields; /* with the settings' own preconditioner */
  int flags;       /* for the parts that it does itself, beside the advance */
} Form;

/* Those that a round starts from, the newest first. */
static const Buffer *directions(const Cg *cg, int index) {
  return cg->d + (ptrdiff_t)(index % cg->form->rotation) * cg->form->steps;
}

static Buffer direction(const Cg *cg, int index) { return directions(cg, index)[0]; }

static PreconditionerKind kind_of(const Cg *cg) { return cg->system->settings.preconditioner; }

static bool is_diagonal(const Cg *cg) { return kind_of(cg) == PRECONDITIONER_DIAGONAL; }

static int scaled_variant(const System *system) {
  return system->a.variant |
         (system->settings.preconditioner == PRECONDITIONER_DIAGONAL ? SCALED : 0);
}

static int variant_of(const Cg *cg, bool updates_x) {
  return scaled_variant(cg->system) | (updates_x ? UPDATES_X : 0);
}

static Launch advance_alone(const Cg *cg, int index, bool updates_x) {
  const Operator *a = &cg->system->a;
  const Preconditioner *m = &cg->preconditioner;
  const int variant = a->variant | m->element | (updates_x ? UPDATES_X : 0);
#define VECTORS                                                                                    \
  OPERATOR_OF(a), .z = m->z, .d = direction(cg, index), .r = cg->system->work[0],                  \
                  .next_d = direction(cg, index + 1), .x = cg->x
  return m->scaled_r ? LAUNCH(&a->grid, mg_advance, variant, VECTORS, .scaled_r = m->scaled_r)
                     : LAUNCH(&a->grid, pcg_advance, variant, VECTORS);
}

#define UPDATE(kernel, cg, updates_x, from, is_lagging)                                            \
  LAUNCH(&(cg)->system->a.grid, kernel, variant_of(cg, updates_x), OPERATOR_OF(&(cg)->system->a),  \
         .z = (cg)->z[from], .d = (cg)->d[from], .next_z = (cg)->z[!(from)],                       \
         .next_d = (cg)->d[!(from)], .x = (cg)->x, .counted = (cg)->system->a.grid.tile,           \
         .lags = (is_lagging))

static Launch advance_and_precondition(const Cg *cg, int index, bool updates_x) {
  return !cg->has_one_sum ? UPDATE(cg_update, cg, updates_x, index % 2, false)
         : kind_of(cg) == PRECONDITIONER_BLOCK
             ? UPDATE(cg_block_pass, cg, updates_x, index % 2, false)
             : UPDATE(cg_pass, cg, updates_x, index % 2, false);
}

static Launch advance_without_z(const Cg *cg, int index, bool updates_x) {
  const Operator *a = &cg->system->a;
  return LAUNCH(&a->grid, cg_lean, variant_of(cg, updates_x), OPERATOR_OF(a),
                .older_d = direction(cg, index + 2), .d = direction(cg, index),
                .next_d = direction(cg, index + 1), .x = cg->x, .counted = a->grid.tile);
}

static Launch advance_twice_without_z(const Cg *cg, int index, bool updates_x) {
  const Operator *a = &cg->system->a;
  const Buffer *d = directions(cg, index), *next = directions(cg, index + 1);
  return LAUNCH(&a->grid, cg_two_steps, variant_of(cg, updates_x), OPERATOR_OF(a), .d = d[0],
                .older_d = d[1], .next_d = next[0], .next_older_d = next[1], .x = cg->x,
                .counted = a->grid.tile);
}

/* The first launch of a batch takes all its rounds. */
static Launch advance_on_chip(const Cg *cg, int index, MAYBE_UNUSED bool updates_x) {
  const Operator *a = &cg->system->a;
  Launch launch =
      LAUNCH(&a->grid, cg_resident, variant_of(cg, false), OPERATOR_OF(a), .z = cg->z[0],
             .spare_z = cg->z[1], .d = cg->d[0], .x = cg->x, .iterations = cg->batch->rounds);
  if (index != cg->batch->first)
    launch.parameters.box = (Box){0};
  return launch;
}

/* Takes both steps, each on as much of the halo as the rest will need. Only the sums remain. */
static Launch advance_twice(const Cg *cg, MAYBE_UNUSED int index, MAYBE_UNUSED bool updates_x) {
  const Operator *a = &cg->system->a;
  transfer_now(cg->halo, (Cargo){DOUBLES, cg->d[0], cg->z[0]});
  for (int n = 0; n < 2; n++)
    launch_over(a->grid.context, UPDATE(cg_update, cg, n, n, n == 0),
                grid_around(&a->grid, cg->form->reach - 1 - n));
  return LAUNCH(&a->grid, cg_products, variant_of(cg, false), OPERATOR_OF(a), .z = cg->z[0],
                .older_z = cg->z[1]);
}

enum { PRECONDITIONS = FINISH_TEST | FINISH_BETA, DOES_ALL = PRECONDITIONS | FINISH_RECURRENCE };

/* One pass finds the new z one cell ahead, or one block, which takes the old one a cell further.
 * The lean kernels apply A once more to recover that. */
/* clang-format off */
static const Form APART          = {advance_alone,            1, 2, 0, CG_WORK_FIELDS, 0};
static const Form AFTER_CYCLE    = {advance_alone,            1, 2, 1, 0,              0};
static const Form TWO_PASSES     = {advance_and_precondition, 1, 2, 0, CG_WORK_FIELDS, PRECONDITIONS};
static const Form ONE_PASS       = {advance_and_precondition, 1, 2, 2, CG_WORK_FIELDS, DOES_ALL};
static const Form BLOCK_PASS     = {advance_and_precondition, 1, 2, 5, CG_WORK_FIELDS, DOES_ALL};
static const Form LEAN           = {advance_without_z,        1, 3, 3, 3,              DOES_ALL};
static const Form ON_CHIP        = {advance_on_chip,          1, 1, 0, 3,              DOES_ALL};
static const Form TWO_STEPS      = {advance_twice,            2, 1, 4, CG_WORK_FIELDS, FINISH_TWO_STEPS};
static const Form LEAN_TWO_STEPS = {advance_twice_without_z,  2, 2, 5, CG_WORK_FIELDS, FINISH_TWO_STEPS};
/* clang-format on */

/* ---- The algorithm ---- */

/* Sums v.Av for v = z + share_of_d * beta * d, having exchanged the halos of both. */
static void sum_dAd(const Cg *cg, int index, double share_of_d, int flags) {
  const Operator *a = &cg->system->a;
  Buffer z = cg->z[index % 2], d = direction(cg, index);
  Launch launch = LAUNCH(&a->grid, cg_dAd, a->variant, OPERATOR_OF(a), .z = z, .d = d,
                         .share_of_d = share_of_d);
  launch_overlapped(&a->grid, cg->system->halo, (Cargo){DOUBLES, z, d}, 1, launch, flags);
}

/* Finds z and beta for iteration `index`, and with one sum, alpha too. */
static void precondition(const Cg *cg, int index) {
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
    sum_dAd(cg, index, 0, flags | FINISH_ADD | FINISH_RECURRENCE);
  }
}

/* After one step, the older direction still has a halo of the form's reach, which is enough for two
 * iterations. */
static Cargo halos_for(const Cg *cg, int index) {
  Buffer other = cg->form == &LEAN_TWO_STEPS ? directions(cg, index)[1]
                 : cg->form != &LEAN         ? cg->z[index % 2]
                 : cg->period > 2            ? direction(cg, index + 2)
                                             : NULL;
  return (Cargo){cg->preconditioner.element, direction(cg, index), other};
}

/* An exchange serves `count` rounds, of which this is number `turn`. Each but the last also
 * advances as much of the halo as the rest will need. */
static void advance(const Cg *cg, int index, bool updates_x, int turn, int count) {
  const Form *form = cg->form;
  const Grid *grid = &cg->system->a.grid;
  Launch launch = form->advance(cg, index, updates_x);
  int flags = form->flags ? form->flags : cg->tests_rr ? FINISH_TEST : NO_GLOBAL_SUM;
  if (turn < count - 1)
    launch.parameters.box = grid_around(grid, form->reach + form->steps * (count - 2 - turn));
  if (form->reach > 0 && turn == 0 && form != &TWO_STEPS)
    launch_overlapped(grid, cg->halo, halos_for(cg, index), form->reach, launch, flags);
  else
    launch_summed(grid->context, launch, flags);
  grid->context->profile->work.operator_applications += form->steps;
}

/* An iteration ends with its test, so the preconditioner comes first or last. */
void cg_iteration(void *self, int index) {
  const Cg *cg = self;
  if (cg->tests_rr)
    precondition(cg, index);
  if (!cg->has_one_sum)
    sum_dAd(cg, index, 1, FINISH_ALPHA);
  advance(cg, index, (index + 1) % cg->form->rotation == 0, index % cg->period, cg->period);
  if (!cg->tests_rr)
    precondition(cg, index + 1);
}

/* The number of the round before the first, in every rotation. */
enum { BEFORE_FIRST = 2 * 3 - 1 };

/* With alpha 0, an advance changes nothing, and only finds the sums. */
static void precondition_first_in_kernels(const Cg *cg, double rr) {
  const System *system = cg->system;
  if (kind_of(cg) != PRECONDITIONER_NONE)
    launch_summed(system->context,
                  precondition_launch(system, system->work[0], system->work[!is_diagonal(cg)]),
                  cg->has_one_sum ? NO_GLOBAL_SUM : PRECONDITIONS);
  if (cg->has_one_sum)
    advance(cg, BEFORE_FIRST, false, 0, 1);
  else if (!is_diagonal(cg))
    finish_on_host(system->context, PRECONDITIONS, sums_of(rr, 0, 0));
}

void cg_start(Cg *cg, double *x, Scalars scalars) {
  const System *system = cg->system;
  const Preconditioner *m = &cg->preconditioner;
  cg->x = x;
  scalars.iterations -= 1; /* the first test ends no iteration */
  scalars.w_scale = ldexp(1, -ilogb(operator_spectrum(&system->a, kind_of(cg)).highest));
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
    device_launch(context, LAUNCH(&cg->system->a.grid, add_step, cg->preconditioner.element,
                                  .d = directions(cg, rounds - n / steps)[n % steps], .x = cg->x,
                                  .alpha = alphas[n]));
  set_progress(context, (Progress)last.progress);
}

void cg_solve(Cg *cg, Solve *solve) {
  solve->batch = (Batch){BEFORE_FIRST, 1};
  cg->batch = &solve->batch;
  cg_start(cg, solve->x, solve_fresh_scalars(solve, 0));
  cg_end(cg, solve_iterate(solve, cg_iteration, cg));
}

/* ---- Choosing a form ---- */

Launch precondition_launch(const System *system, const double *r, double *z) {
  const Operator *a = &system->a;
  return system->settings.preconditioner == PRECONDITIONER_BLOCK
             ? LAUNCH(&a->grid, jac_block, a->variant, OPERATOR_OF(a), .r = r, .z = z)
             : LAUNCH(&a->grid, jac_diag, a->variant, OPERATOR_OF(a), .z = z);
}

static void solve_blocks_of(void *self, int flags) {
  const System *system = self;
  launch_summed(system->context, precondition_launch(system, system->work[0], system->work[1]),
                flags);
}

/* Collective, since ranks on different devices must still agree. */
static bool all_have_tuned(const System *system, KernelId kernel) {
  return !ranks_any(system->context, !device_has_tuned(system->context, kernel, system->a.variant));
}

/* It looks ahead into the halo, whose blocks must therefore be their owners'. */
static bool has_block_pass(const System *system) {
  const Layout *layout = system->layout;
  return all_have_tuned(system, KERNEL_cg_block_pass) &&
         !(layout->wraps.along[Y] && layout_mesh(layout).hi[Y] % BLOCK_ROWS != 0);
}

static bool fits_on_chip(const System *system) {
  return !(system->settings.solver->traits & HAS_PRESTEPS) && system->a.variant == 0 &&
         system->context->ranks.size == 1 && layout_least_side(system->layout) == INT_MAX &&
         device_holds_on_chip(system->context, scaled_variant(system), layout_mesh(system->layout));
}

static const Form *form_for(const System *system) {
  const CgForm wanted = system->settings.cg_form;
  if (system->settings.preconditioner == PRECONDITIONER_BLOCK)
    return wanted == CG_FORM_ONE_PASS && has_block_pass(system) ? &BLOCK_PASS : &APART;
  if (wanted == CG_FORM_TWO_STEP)
    return all_have_tuned(system, KERNEL_cg_two_steps) ? &LEAN_TWO_STEPS : &TWO_STEPS;
  if (wanted == CG_FORM_ONE_PASS && fits_on_chip(system))
    return &ON_CHIP;
  if (wanted == CG_FORM_ONE_PASS)
    return all_have_tuned(system, KERNEL_cg_lean) ? &LEAN : &ONE_PASS;
  return &TWO_PASSES;
}

static CgForm settled_form(const System *system) {
  const SolverSettings *settings = &system->settings;
  const bool has_blocks = settings->preconditioner == PRECONDITIONER_BLOCK;
  const bool may_pair = !(settings->solver->traits & HAS_PRESTEPS) && !has_blocks;
  if (settings->cg_form == CG_FORM_TWO_STEP && !may_pair) {
    note(system->context, "CG's form is one-pass, since two-step is not for %s",
         has_blocks ? "jac_block" : "the presteps of Chebyshev and PPCG");
    return CG_FORM_ONE_PASS;
  }
  if (settings->cg_form != CG_FORM_AUTO)
    return settings->cg_form;
  if (may_pair && !fits_on_chip(system) && all_have_tuned(system, KERNEL_cg_two_steps))
    return CG_FORM_TWO_STEP;
  const bool prefers_classic =
      has_blocks ? !has_block_pass(system)
                 : ranks_any(system->context, device_info(system->context)->prefers_classic_cg);
  return prefers_classic ? CG_FORM_CLASSIC : CG_FORM_ONE_PASS;
}

/* On a GPU, an exchange costs more than many rings of halo do to advance. But one that overlaps
 * must be short enough for a single iteration to hide. */
static int chosen_period(const System *system) {
  const Transport *transport = system->context->transport;
  if (!transport->is_gpu)
    return 1;
  const int longest = transport_hides_messages(transport) ? 2 : DEEPEST_CHOSEN_HALO;
  return max_int(1, min_int(longest, layout_least_side(system->layout) / SIDE_PER_HALO_CELL));
}

/* The rounds that one exchange serves. Only some kernels can leave a halo out of their sums. */
static int period_for(const System *system, const Form *form) {
  const int side = layout_least_side(system->layout), given = system->settings.halo_depth;
  const bool advances_halo = form == &LEAN || form == &LEAN_TWO_STEPS ||
                             (form == &ONE_PASS && system->context->transport->is_gpu);
  if (system->settings.solver->traits & HAS_PRESTEPS || !advances_halo || side == INT_MAX)
    return 1;
  return max_int(1, given ? (min_int(given, side) - form->reach) / form->steps + 1
                          : chosen_period(system) / form->steps);
}

static int depth_for(const Form *form, int period) {
  return max_int(form->reach, 1) + form->steps * (period - 1);
}

int cg_plan(System *system) {
  SolverSettings *settings = &system->settings;
  settings->cg_form = settled_form(system);
  const Form *form = form_for(system);
  system->work_fields = form->work_fields;
  const int period = period_for(system, form), depth = depth_for(form, period);
  if (!(settings->solver->traits & HAS_PRESTEPS))
    settings->halo_depth = depth;
  return form == &APART ? BLOCK_ROWS : period > 1 ? depth - form->steps + form->reach : depth;
}

Cg cg_around(System *system, Preconditioner preconditioner, Buffer d, Buffer next_d) {
  return (Cg){.system = system,
              .form = preconditioner.scaled_r ? &AFTER_CYCLE : &APART,
              .preconditioner = preconditioner,
              .has_one_sum = preconditioner.scaled_r,
              .halo = system->halo,
              .period = 1,
              .z = {preconditioner.z, preconditioner.z},
              .d = {d, next_d}};
}

/* Where a form starts with an advance, that must find r in work[0]. */
Cg *cg_create(System *system) {
  double *const *work = system->work;
  const Form *form = form_for(system);
  Cg *cg = allocate(system->context, 1, sizeof *cg);
  if (form == &APART)
    *cg = cg_around(system, (Preconditioner){solve_blocks_of, system, DOUBLES, work[1], NULL},
                    work[2], work[3]);
  else if (form == &LEAN)
    *cg = (Cg){.d = {work[2], work[1], work[0]}};
  else if (form == &LEAN_TWO_STEPS)
    *cg = (Cg){.d = {work[2], work[3], work[0], work[1]}};
  else
    *cg = (Cg){.z = {work[form == &ONE_PASS], work[form != &ONE_PASS]}, .d = {work[2], work[3]}};
  cg->system = system;
  cg->form = form;
  cg->preconditioner.element = DOUBLES;
  cg->has_one_sum = system->settings.cg_form != CG_FORM_CLASSIC;
  cg->period = period_for(system, form);
  if (form->reach > 0)
    cg->halo =
        halo_create(&system->a.grid, system->layout, depth_for(form, cg->period), WITH_CORNERS);
  return cg;
}

static void *create(System *system) { return cg_create(system); }

static void run(void *cg, Solve *solve) { cg_solve(cg, solve); }

const Method CONJUGATE_GRADIENTS = {.plan = cg_plan,
                                    .create = create,
                                    .solve = run,
                                    .formulas = {"sqrt(r.z) < eps * norm(r0)", "sqrt(r.z) < eps"},
                                    .takes_preconditioner = true};
