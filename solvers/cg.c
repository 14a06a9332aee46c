#include "solvers/cg.h"

#include "comms/world.h"
#include "solvers/pcg.h"
#include "src/kernels/cg.h"
#include "src/memory.h"
#include "src/profile.h"

/* The one-pass form finds the new z one cell ahead, and so needs the old one two cells ahead. */
enum { ONE_PASS_REACH = 2 };

struct Cg {
  System *system;
  bool has_blocks; /* jac_block goes through `blocks`; the rest is for no preconditioner or jac_diag
                    */
  Pcg blocks;
  int form; /* CG_ flags */
  Transfer *wide_halo;
  Buffer z[2], d[2];
};

int cg_plan(System *system) {
  SolverSettings *settings = &system->settings;
  bool has_blocks = settings->preconditioner == PRECONDITIONER_BLOCK;
  if (settings->cg_form == CG_FORM_AUTO) {
    /* Ranks on different devices must still agree. */
    double is_classic = has_blocks || device_info()->prefers_classic_cg;
    world_max(&is_classic, 1);
    settings->cg_form = is_classic > 0 ? CG_FORM_CLASSIC : CG_FORM_ONE_PASS;
  }
  return has_blocks ? BLOCK_ROWS : settings->cg_form == CG_FORM_ONE_PASS ? ONE_PASS_REACH : 1;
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
             .d = {work[2], work[3]}};
  if (is_one_pass && !cg->has_blocks)
    cg->wide_halo = halo_create(system->layout, &system->grid, ONE_PASS_REACH, WITH_CORNERS);
  return cg;
}

/* From the fields numbered `now` to the others. */
static void iterate_fields(const Cg *cg, int now, int form) {
  const System *system = cg->system;
  const Grid *grid = &system->grid;
  Cargo cargo = {DOUBLES, cg->z[now], cg->d[now]};
  Launch update = LAUNCH_ON(grid, KERNEL_cg_update + form, system->c, cg->z[now], cg->d[now],
                            cg->z[!now], cg->d[!now], system->u);
  if (form & CG_LOOK_AHEAD) {
    launch_overlapped(grid, cg->wide_halo, cargo, ONE_PASS_REACH, update,
                      FINISH_TEST | FINISH_BETA | FINISH_RECURRENCE);
  } else {
    Launch curvature = LAUNCH_ON(grid, KERNEL_cg_curvature, system->c, cg->z[now], cg->d[now]);
    curvature.parameters.a[0] = 1;
    launch_overlapped(grid, system->halo, cargo, 1, curvature, FINISH_ALPHA);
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
  if (cg->form & CG_LOOK_AHEAD)
    iterate_fields(cg, 1, cg->form); /* alpha is 0, so this only finds the sums */
  else if (!(cg->form & CG_SCALED))
    finish_on_host(FINISH_TEST | FINISH_BETA, sums_of(scalars.measure, 0, 0));
}

void cg_iteration(void *self, int index) {
  Cg *cg = self;
  if (cg->has_blocks)
    pcg_iteration(&cg->blocks, index);
  else
    iterate_fields(cg, index & 1, cg->form | (index & 1 ? CG_SOLUTION : 0));
}

double cg_last_alpha(const Cg *cg, Scalars scalars) {
  return cg->form & CG_LOOK_AHEAD ? scalars.previous_alpha : scalars.alpha;
}

void cg_end(const Cg *cg, int iterations) {
  add_last_step(cg->system, iterations, DOUBLES, cg->d, cg_last_alpha(cg, device_scalars()));
}

Buffer cg_z(const Cg *cg, int iterations) {
  return cg->has_blocks ? cg->blocks.z : cg->z[iterations & 1];
}

static int plan(System *system) {
  int halo = cg_plan(system);
  system->settings.halo_depth = halo == ONE_PASS_REACH ? ONE_PASS_REACH : 1;
  return halo;
}

static void *create(System *system) { return cg_create(system); }

static void solve(void *cg, Step *step) {
  cg_start(cg, step_fresh_scalars(step, 0));
  cg_end(cg, step_iterate(step, cg_iteration, cg));
}

const Method CONJUGATE_GRADIENTS = {
    .work_fields = CG_WORK_FIELDS, .plan = plan, .create = create, .solve = solve};
