#include "solvers/krylov/cg.h"

#include <limits.h>

#include "comms/ranks.h"
#include "src/memory.h"
#include "src/profile.h"

/* How the advance is done. */
typedef struct Form {
  Launch (*advance)(const Cg *cg, int index, bool updates_x);
  int directions;  /* that it keeps; x is updated once in so many iterations */
  int reach;       /* of the halo that it needs for itself; 0 if the curvature's serves */
  int work_fields; /* with the settings' own preconditioner */
  int flags;       /* for the parts that it does itself, beside the advance */
} Form;

static Buffer direction(const Cg *cg, int index) { return cg->d[index % cg->form->directions]; }

static bool is_diagonal(const Cg *cg) {
  return cg->system->settings.preconditioner == PRECONDITIONER_DIAGONAL;
}

static Launch advance_alone(const Cg *cg, int index, bool updates_x) {
  const Operator *a = &cg->system->a;
  const Preconditioner *m = &cg->preconditioner;
  KernelId kernel = m->scaled_r ? a->kernels->mg_advance[updates_x][m->element]
                                : a->kernels->pcg_advance[updates_x];
  return LAUNCH(&a->grid, kernel, ADVANCE_TAKES, OPERATOR_OF(a), .z = m->z,
                .d = direction(cg, index), .r = cg->system->work[0],
                .next_d = direction(cg, index + 1), .x = cg->x, .scaled_r = m->scaled_r);
}

static Launch advance_and_precondition(const Cg *cg, int index, bool updates_x) {
  const Operator *a = &cg->system->a;
  KernelId kernel =
      (cg->has_one_sum ? a->kernels->cg_pass : a->kernels->cg_update)[is_diagonal(cg)][updates_x];
  return LAUNCH(&a->grid, kernel, CG_UPDATE_TAKES, OPERATOR_OF(a), .z = cg->z[index % 2],
                .d = direction(cg, index), .next_z = cg->z[(index + 1) % 2],
                .next_d = direction(cg, index + 1), .x = cg->x, .counted = a->grid.tile);
}

static Launch advance_without_z(const Cg *cg, int index, bool updates_x) {
  const Operator *a = &cg->system->a;
  return LAUNCH(&a->grid, a->kernels->cg_lean[is_diagonal(cg)][updates_x], CG_LEAN_TAKES,
                OPERATOR_OF(a), .older_d = direction(cg, index + 2), .d = direction(cg, index),
                .next_d = direction(cg, index + 1), .x = cg->x, .counted = a->grid.tile);
}

enum { PRECONDITIONS = FINISH_TEST | FINISH_BETA, DOES_ALL = PRECONDITIONS | FINISH_RECURRENCE };

/* One pass finds the new z one cell ahead, which takes the old one two cells ahead. The lean kernel
 * applies A once more to recover that. */
static const Form APART = {advance_alone, 2, 0, CG_WORK_FIELDS, 0};
static const Form AFTER_CYCLE = {advance_alone, 2, 1, 0, 0};
static const Form TWO_PASSES = {advance_and_precondition, 2, 0, CG_WORK_FIELDS, PRECONDITIONS};
static const Form ONE_PASS = {advance_and_precondition, 2, 2, CG_WORK_FIELDS, DOES_ALL};
static const Form LEAN = {advance_without_z, 3, 3, 3, DOES_ALL};

/* ---- The algorithm ---- */

/* Sums v.Av for v = z + share_of_d * beta * d, having exchanged the halos of both. */
static void sum_curvature(const Cg *cg, int index, double share_of_d, int flags) {
  const Operator *a = &cg->system->a;
  Buffer z = cg->z[index % 2], d = direction(cg, index);
  Launch launch = LAUNCH(&a->grid, a->kernels->curvature, CURVATURE_TAKES, OPERATOR_OF(a), .z = z,
                         .d = d, .share_of_d = share_of_d);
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
    sum_curvature(cg, index, 0, flags | FINISH_ADD | FINISH_RECURRENCE);
  }
}

/* The older direction still has a halo of the form's reach, which is enough for two iterations. */
static Cargo halos_for(const Cg *cg, int index) {
  Buffer z = cg->z[index % 2], older = cg->period > 2 ? direction(cg, index + 2) : NULL;
  return (Cargo){cg->preconditioner.element, direction(cg, index), z ? z : older};
}

/* An exchange serves `count` iterations, of which this is number `turn`. Each but the last also
 * advances as much of the halo as the rest will need. */
static void advance(const Cg *cg, int index, bool updates_x, int turn, int count) {
  const Form *form = cg->form;
  const Grid *grid = &cg->system->a.grid;
  Launch launch = form->advance(cg, index, updates_x);
  int flags = form->flags ? form->flags : cg->tests_rr ? FINISH_TEST : NO_GLOBAL_SUM;
  if (turn < count - 1)
    launch.parameters.box = grid_around(grid, form->reach + count - 2 - turn);
  if (form->reach > 0 && turn == 0)
    launch_overlapped(grid, cg->halo, halos_for(cg, index), form->reach, launch, flags);
  else
    launch_summed(grid->context, launch, flags);
  grid->context->profile->work.operator_applications += 1;
}

/* An iteration ends with its test, so the preconditioner comes first or last. */
void cg_iteration(void *self, int index) {
  const Cg *cg = self;
  if (cg->tests_rr)
    precondition(cg, index);
  if (!cg->has_one_sum)
    sum_curvature(cg, index, 1, FINISH_ALPHA);
  advance(cg, index, (index + 1) % cg->form->directions == 0, index % cg->period, cg->period);
  if (!cg->tests_rr)
    precondition(cg, index + 1);
}

/* The number of the iteration before the first, in every rotation. */
enum { BEFORE_FIRST = 2 * MOST_DIRECTIONS - 1 };

/* With alpha 0, an advance changes nothing, and only finds the sums. */
static void precondition_first_in_kernels(const Cg *cg, double rr) {
  const System *system = cg->system;
  if (is_diagonal(cg))
    launch_summed(system->context, precondition_launch(system, NULL, system->work[0]),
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

void cg_end(const Cg *cg, int iterations) {
  Context *context = cg->system->context;
  const Scalars last = device_scalars(context);
  const double alphas[] = {cg_last_alpha(cg, last), last.older_alpha};
  const int left = iterations % cg->form->directions;
  if (left == 0)
    return;
  set_progress(context, RUNNING);
  for (int n = 0; n < left && n < MOST_DIRECTIONS - 1; n++)
    device_launch(context,
                  LAUNCH(&cg->system->a.grid, TYPED_KERNEL(add_step, cg->preconditioner.element),
                         ADD_STEP_TAKES, .d = cg->d[left - n], .x = cg->x, .alpha = alphas[n]));
  set_progress(context, (Progress)last.progress);
}

void cg_solve(Cg *cg, Solve *solve) {
  cg_start(cg, solve->x, solve_fresh_scalars(solve, 0));
  cg_end(cg, solve_iterate(solve, cg_iteration, cg));
}

/* ---- Choosing a form ---- */

Launch precondition_launch(const System *system, const double *r, double *z) {
  const Operator *a = &system->a;
  KernelId kernel = a->kernels->precondition[system->settings.preconditioner];
  return system->settings.preconditioner == PRECONDITIONER_BLOCK
             ? LAUNCH(&a->grid, kernel, JAC_BLOCK_TAKES, OPERATOR_OF(a), .r = r, .z = z)
             : LAUNCH(&a->grid, kernel, JAC_DIAG_TAKES, OPERATOR_OF(a), .z = z);
}

static void solve_blocks_of(void *self, int flags) {
  const System *system = self;
  launch_summed(system->context, precondition_launch(system, system->work[0], system->work[1]),
                flags);
}

/* Collective, since ranks on different devices must still agree. */
static const Form *form_for(const System *system) {
  Context *context = system->context;
  if (system->settings.preconditioner == PRECONDITIONER_BLOCK)
    return &APART;
  if (system->settings.cg_form == CG_FORM_CLASSIC)
    return &TWO_PASSES;
  bool lacks_lean = !device_has_tuned(context, system->a.kernels->cg_lean[0][0]);
  return ranks_any(context, lacks_lean) ? &ONE_PASS : &LEAN;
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

/* The iterations that one exchange serves. */
static int period_for(const System *system, const Form *form) {
  const int side = layout_least_side(system->layout), given = system->settings.halo_depth;
  if (system->settings.solver != SOLVER_CG || form->flags != DOES_ALL || side == INT_MAX ||
      (form != &LEAN && !system->context->transport->is_gpu))
    return 1;
  return given ? max_int(1, min_int(given, side) - form->reach + 1) : chosen_period(system);
}

int cg_plan(System *system) {
  SolverSettings *settings = &system->settings;
  bool has_blocks = settings->preconditioner == PRECONDITIONER_BLOCK;
  if (settings->cg_form == CG_FORM_AUTO)
    settings->cg_form =
        ranks_any(system->context, has_blocks || device_info(system->context)->prefers_classic_cg)
            ? CG_FORM_CLASSIC
            : CG_FORM_ONE_PASS;
  const Form *form = form_for(system);
  system->work_fields = form->work_fields;
  const int period = period_for(system, form), depth = max_int(form->reach, 1) + period - 1;
  if (settings->solver == SOLVER_CG)
    settings->halo_depth = depth;
  return has_blocks ? BLOCK_ROWS : period > 1 ? depth - 1 + form->reach : depth;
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
  else
    *cg = (Cg){.z = {work[form == &ONE_PASS], work[form != &ONE_PASS]}, .d = {work[2], work[3]}};
  cg->system = system;
  cg->form = form;
  cg->preconditioner.element = DOUBLES;
  cg->has_one_sum = system->settings.cg_form == CG_FORM_ONE_PASS;
  cg->period = period_for(system, form);
  if (form->reach > 0)
    cg->halo =
        halo_create(&system->a.grid, system->layout, form->reach + cg->period - 1, WITH_CORNERS);
  return cg;
}

static void *create(System *system) { return cg_create(system); }

static void run(void *cg, Solve *solve) { cg_solve(cg, solve); }

const Method CONJUGATE_GRADIENTS = {.plan = cg_plan,
                                    .create = create,
                                    .solve = run,
                                    .formulas = {"sqrt(r.z) < eps * norm(r0)", "sqrt(r.z) < eps"},
                                    .takes_preconditioner = true};
