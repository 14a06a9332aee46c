/* CG, preconditioned by a V-cycle that is usually in single precision. */
#include "comms/node.h"
#include "comms/ranks.h"
#include "solvers/fused/mixed_precision.h"
#include "solvers/linear/vectors.h"
#include "solvers/multigrid/choice.h"
#include "solvers/multigrid/cycle.h"
#include "solvers/multigrid/hierarchy.h"
#include "src/base/memory.h"

/* Beyond this, r's rounding errors shift the mean of x by more than 1e-12 or so. */
static const double MOST_CONDITION_FOR_THE_MEAN = 1e7;

typedef struct {
  Choice choice;
  Cg cg;
  Hierarchy *hierarchy; /* NULL until it has been built */
  bool is_current;
} Multigrid;

static int plan(System *system) {
  system->work_fields = 1;
  return system->settings.halo_depth = hierarchy_halo(system);
}

static Element element_of(const System *system) {
  return system->settings.cycle_precision == PRECISION_DOUBLE ? DOUBLES : FLOATS;
}

static double extra_bytes(const System *system) {
  Element element = element_of(system);
  return MIXED_CG_DIRECTIONS * field_bytes(&system->a.grid, element) +
         hierarchy_bytes(system, element);
}

/* The levels are built in the first solve, so that the wall clock includes them. */
static void *create(System *system) { return allocate(system->context, 1, sizeof(Multigrid)); }

static void apply_cycle(void *hierarchy, int flags) { cycle_apply(hierarchy, flags); }

static void build(Multigrid *multigrid, System *system) {
  multigrid->hierarchy = NULL;
  device_wait(system->context);
  release_all_of(system->context, multigrid);
  const double expected = extra_bytes(system);
  choose_cycle(&multigrid->choice, system);
  if (ranks_any(system->context, extra_bytes(system) > expected))
    node_require_memory(system->context,
                        system->context->device->bytes_taken + extra_bytes(system));
  Element element = element_of(system);
  allocate_for(system->context, multigrid);
  Hierarchy *hierarchy = hierarchy_create(system, element);
  const Level *finest = hierarchy->levels;
  Preconditioner cycle = {apply_cycle, hierarchy, element, finest->z, finest->rhs};
  multigrid->cg = mixed_cg_create(system, cycle);
  allocate_for(system->context, NULL);
  ranks_agree(system->context);
  multigrid->hierarchy = hierarchy;
}

/* The levels and their memory are kept if they still suit A. */
static void bring_up_to_date(Multigrid *multigrid, System *system) {
  if (multigrid->hierarchy && hierarchy_refresh(multigrid->hierarchy))
    for (int n = 0; n < MIXED_CG_DIRECTIONS; n++)
      field_clear(&system->a.grid, multigrid->hierarchy->element, multigrid->cg.d[n]);
  else
    build(multigrid, system);
  multigrid->is_current = true;
}

static void refresh(void *self, MAYBE_UNUSED System *system) {
  ((Multigrid *)self)->is_current = false;
}

/* A constant error drives no flux, so the stopping rule hardly sees an error in x's mean. Heat is
 * conserved, so shift x until it holds the heat in b. That can only reduce the error. */
static void restore_mean(const Solve *solve) {
  const Operator *a = &solve->system->a;
  const Grid *grid = &a->grid;
  Scalars verdict = device_scalars(grid->context);
  set_progress(grid->context, RUNNING);
  field_rescale(grid, solve->x, 1, mean_error(a, solve->x, solve->b));
  device_set_scalars(grid->context, verdict);
}

static void run(void *self, Solve *solve) {
  Multigrid *multigrid = self;
  if (!multigrid->is_current)
    bring_up_to_date(multigrid, solve->system);
  solve->pace = choice_pace(&multigrid->choice, solve);
  mixed_cg_solve(&multigrid->cg, solve);
  if (choice_drops_blocks(&multigrid->choice, solve)) {
    build(multigrid, solve->system);
    mixed_cg_solve(&multigrid->cg, solve);
  }
  /* Not in a steady state: there the heat balance checks the answer, so it must not be forced. Nor
   * across gaps, which no error crosses. */
  const Operator *a = &solve->system->a;
  if (operator_condition(a) > MOST_CONDITION_FOR_THE_MEAN && a->least_capacity > 0 && !a->has_gaps)
    restore_mean(solve);
}

static void precondition(void *self, System *system, const double *r, double *z) {
  Multigrid *multigrid = self;
  const Grid *grid = &system->a.grid;
  if (!multigrid->is_current)
    bring_up_to_date(multigrid, system);
  const Hierarchy *hierarchy = multigrid->hierarchy;
  field_copy(grid, hierarchy->element, hierarchy->levels->rhs, 1, r);
  cycle_apply(hierarchy, NO_GLOBAL_SUM);
  field_clear(grid, DOUBLES, z);
  device_launch(grid->context, LAUNCH(grid, add_step, hierarchy->element, .d = hierarchy->levels->z,
                                      .x = z, .alpha = 1 / hierarchy->unit));
}

const Method MULTIGRID = {.plan = plan,
                          .extra_bytes = extra_bytes,
                          .create = create,
                          .refresh = refresh,
                          .solve = run,
                          .precondition = precondition,
                          .formulas = {"norm(r) < eps * norm(r0)", "norm(r) < eps"}};
