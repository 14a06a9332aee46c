#include "solvers/fused/choice.h"

#include <limits.h>

#include "comms/ranks.h"
#include "solvers/fused/forms.h"
#include "solvers/linear/vectors.h"
#include "src/base/memory.h"

static void solve_blocks_of(void *self, int flags) {
  const System *system = self;
  launch_summed(
      system->context,
      precondition_launch(&system->a, PRECONDITIONER_BLOCK, system->work[0], system->work[1]),
      flags);
}

/* Collective, since ranks on different devices must still agree. */
static bool all_have_tuned(const System *system, KernelId kernel) {
  return !ranks_any(system->context, !device_has_tuned(system->context, kernel, system->a.variant));
}

/* cg_block_pass solves jac_block's blocks in the halo too, so they must line up with the blocks on
 * the other side of a periodic boundary. */
static bool has_block_pass(const System *system) {
  const Layout *layout = system->layout;
  return all_have_tuned(system, KERNEL_cg_block_pass) &&
         !(layout->wraps.along[Y] && layout_mesh(layout).hi[Y] % BLOCK_ROWS != 0);
}

static bool fits_on_chip(const System *system) {
  return !(system->settings.solver->traits & HAS_PRESTEPS) && system->a.variant == 0 &&
         system->context->ranks.size == 1 && layout_least_side(system->layout) == INT_MAX &&
         device_holds_on_chip(system->context, KERNEL_cg_resident,
                              scaled_variant(&system->a, system->settings.preconditioner),
                              layout_mesh(system->layout));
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
  return &CLASSIC;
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
  if (settings->cg_form == CG_FORM_ORIGINAL) {
    note(system->context,
         "CG's form is classic, since original is not for the presteps of Chebyshev and PPCG");
    return CG_FORM_CLASSIC;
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

/* On a GPU, updating a deep halo costs less than exchanging a shallow one more often. But an
 * overlapped exchange must be small enough to hide behind one iteration. */
static int chosen_period(const System *system) {
  const Transport *transport = system->context->transport;
  if (!transport->is_gpu)
    return 1;
  const int longest = transport_hides_messages(transport) ? 2 : DEEPEST_CHOSEN_HALO;
  return max_int(1, min_int(longest, layout_least_side(system->layout) / SIDE_PER_HALO_CELL));
}

/* The rounds that one exchange serves. More than one needs a kernel that can update halo cells
 * without counting them in its sums. */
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
  if (form == &ON_CHIP) /* it is for the plain operator, and an update may store A */
    return LEAN.reach;
  return form == &APART ? BLOCK_ROWS : period > 1 ? depth - form->steps + form->reach : depth;
}

Cg *cg_create(System *system) {
  double *const *work = system->work;
  const Form *form = form_for(system);
  Cg *cg = allocate(system->context, 1, sizeof *cg);
  if (form == &APART)
    *cg = cg_around(system, (Preconditioner){solve_blocks_of, system, DOUBLES, work[1], NULL},
                    work[2], work[3]);
  else
    *cg = (Cg){.system = system,
               .form = form,
               .preconditioner.element = DOUBLES,
               .z = {work[form->z[0]], work[form->z[1]]},
               .d = {work[form->d[0]], work[form->d[1]], work[form->d[2]], work[form->d[3]]}};
  cg->has_one_sum = system->settings.cg_form != CG_FORM_CLASSIC;
  cg->period = period_for(system, form);
  if (form->reach > 0)
    cg->halo =
        halo_create(&system->a.grid, system->layout, depth_for(form, cg->period), WITH_CORNERS);
  return cg;
}

static void *create(System *system) { return cg_create(system); }

static void run(void *cg, Solve *solve) { cg_solve(cg, solve); }

const Method FUSED_CG = {.plan = cg_plan,
                         .create = create,
                         .solve = run,
                         .formulas = {"sqrt(r.z) < eps * norm(r0)", "sqrt(r.z) < eps"},
                         .takes_preconditioner = true};
