#include "solvers/cg.h"

#include "comms/world.h"
#include "solvers/pcg.h"
#include "src/kernels/cg.h"
#include "src/memory.h"
#include "src/profile.h"

/* The one-pass form finds the new z one cell ahead, which takes the old one two cells ahead. The
 * lean kernel applies the operator once more to recover that. */
enum { ONE_PASS_REACH = 2, LEAN_REACH = 3, LEAN_DIRECTIONS = 3 };

struct Cg {
  System *system;
  bool has_blocks; /* jac_block goes through `blocks`; the rest is for none or jac_diag */
  Pcg blocks;
  int form; /* CG_ flags */
  Transfer *wide_halo;
  Buffer z[2], d[2];
  bool is_lean;
  Buffer lean_d[LEAN_DIRECTIONS]; /* iteration n writes number n % 3 */
};

/* Ranks on different devices must still agree. */
static bool on_any_rank(bool is_so) {
  double any = is_so;
  world_max(&any, 1);
  return any > 0;
}

static bool can_be_lean(const SolverSettings *settings) {
  return settings->cg_form == CG_FORM_ONE_PASS &&
         settings->preconditioner != PRECONDITIONER_BLOCK &&
         !on_any_rank(!device_has_tuned(KERNEL_cg_lean));
}

int cg_plan(System *system) {
  SolverSettings *settings = &system->settings;
  bool has_blocks = settings->preconditioner == PRECONDITIONER_BLOCK;
  if (settings->cg_form == CG_FORM_AUTO)
    settings->cg_form = on_any_rank(has_blocks || device_info()->prefers_classic_cg)
                            ? CG_FORM_CLASSIC
                            : CG_FORM_ONE_PASS;
  if (has_blocks)
    return BLOCK_ROWS;
  return can_be_lean(settings)                   ? LEAN_REACH
         : settings->cg_form == CG_FORM_ONE_PASS ? ONE_PASS_REACH
                                                 : 1;
}

static void solve_blocks_of(void *self, int flags) {
  const Pcg *pcg = self;
  const System *system = pcg->system;
  launch_summed(LAUNCH_ON(&system->grid, KERNEL_jac_block, system->c, system->work[0], pcg->z),
                flags);
}

Cg *cg_create(System *system) {
  const Buffer *work = system->work;
  Preconditioner preconditioner = system->settings.preconditioner;
  bool is_one_pass = system->settings.cg_form == CG_FORM_ONE_PASS;
  Cg *cg = memory_on_host(1, sizeof *cg);
  *cg = (Cg){.system = system,
             .has_blocks = preconditioner == PRECONDITIONER_BLOCK,
             .blocks = {.system = system,
                        .form = is_one_pass ? PCG_ONE_SUM : PCG_CLASSIC,
                        .element = DOUBLES,
                        .z = work[1],
                        .d = {work[2], work[3]},
                        .precondition = solve_blocks_of,
                        .self = &cg->blocks},
             .form = (is_one_pass ? CG_LOOK_AHEAD : 0) |
                     (preconditioner == PRECONDITIONER_DIAGONAL ? CG_SCALED : 0),
             /* The one-pass form starts with a pass that moves r to the other field. */
             .z = {work[is_one_pass], work[!is_one_pass]},
             .d = {work[2], work[3]},
             .is_lean = can_be_lean(&system->settings),
             .lean_d = {work[1], work[0], work[2]}};
  if (is_one_pass && !cg->has_blocks)
    cg->wide_halo = halo_create(system->layout, &system->grid,
                                cg->is_lean ? LEAN_REACH : ONE_PASS_REACH, WITH_CORNERS);
  return cg;
}

/* The older direction still has the halo that it was given an iteration ago. */
static void iterate_lean(const Cg *cg, int index, int solution) {
  const System *system = cg->system;
  Buffer older = cg->lean_d[(index + 1) % 3], last = cg->lean_d[(index + 2) % 3];
  Launch pass = LAUNCH_ON(&system->grid, KERNEL_cg_lean + (cg->form & CG_SCALED) + solution,
                          system->c, older, last, cg->lean_d[index % 3], system->u);
  launch_overlapped(&system->grid, cg->wide_halo, (Cargo){DOUBLES, last, NULL}, LEAN_REACH, pass,
                    FINISH_TEST | FINISH_BETA | FINISH_RECURRENCE);
  work_done.operator_applications += 1;
}

/* From the fields numbered `now` to the others. */
static void iterate_fields(const Cg *cg, int now, int form) {
  const System *system = cg->system;
  const Grid *grid = &system->grid;

  Launch update = LAUNCH_ON(grid, KERNEL_cg_update + form, system->c, cg->z[now], cg->d[now],
                            cg->z[!now], cg->d[!now], system->u);
  if (form & CG_LOOK_AHEAD) {
    launch_overlapped(grid, cg->wide_halo, (Cargo){DOUBLES, cg->z[now], cg->d[now]}, ONE_PASS_REACH,
                      update, FINISH_TEST | FINISH_BETA | FINISH_RECURRENCE);
  } else {
    sum_curvature(system, cg->z[now], cg->d[now], 1, FINISH_ALPHA);
    launch_summed(update, FINISH_TEST | FINISH_BETA);
  }
  work_done.operator_applications += 1;
}

void cg_start(Cg *cg, Scalars scalars) {
  if (cg->has_blocks) {
    pcg_start(&cg->blocks, scalars);
    return;
  }
  const System *system = cg->system;
  scalars.iterations -= 1; /* the first test ends no iteration */
  device_set_scalars(scalars);
  Launch scale = LAUNCH_ON(&system->grid, KERNEL_jac_diag, system->c, system->work[0]);
  if (cg->form & CG_SCALED)
    launch_summed(scale, cg->form & CG_LOOK_AHEAD ? NO_GLOBAL_SUM : FINISH_TEST | FINISH_BETA);
  /* With alpha 0, a pass only finds the sums. It stands as the iteration before number 0. */
  if (cg->is_lean)
    iterate_lean(cg, 2, 0);
  else if (cg->form & CG_LOOK_AHEAD)
    iterate_fields(cg, 1, cg->form);
  else if (!(cg->form & CG_SCALED))
    finish_on_host(FINISH_TEST | FINISH_BETA, sums_of(scalars.measure, 0, 0));
}

void cg_iteration(void *self, int index) {
  Cg *cg = self;
  if (cg->has_blocks)
    pcg_iteration(&cg->blocks, index);
  else if (cg->is_lean)
    iterate_lean(cg, index, index % 3 == 2 ? CG_SOLUTION : 0);
  else
    iterate_fields(cg, index & 1, cg->form | (index & 1 ? CG_SOLUTION : 0));
}

double cg_last_alpha(const Cg *cg, Scalars scalars) {
  return cg->form & CG_LOOK_AHEAD ? scalars.previous_alpha : scalars.alpha;
}

void cg_end(const Cg *cg, int iterations) {
  Scalars last = device_scalars();
  int left = iterations % (cg->is_lean ? 3 : 2);
  if (left > 0)
    add_step_to_u(cg->system, DOUBLES, cg->is_lean ? cg->lean_d[left - 1] : cg->d[1],
                  cg_last_alpha(cg, last));
  if (left > 1)
    add_step_to_u(cg->system, DOUBLES, cg->lean_d[0], last.older_alpha);
}

static int plan(System *system) {
  int halo = cg_plan(system);
  system->work_fields = halo == LEAN_REACH ? LEAN_DIRECTIONS : CG_WORK_FIELDS;
  system->settings.halo_depth = system->settings.preconditioner == PRECONDITIONER_BLOCK ? 1 : halo;
  return halo;
}

static void *create(System *system) { return cg_create(system); }

static void solve(void *cg, Step *step) {
  cg_start(cg, step_fresh_scalars(step, 0));
  cg_end(cg, step_iterate(step, cg_iteration, cg));
}

const Method CONJUGATE_GRADIENTS = {.plan = plan, .create = create, .solve = solve};
