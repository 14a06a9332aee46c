/* CG in double precision, preconditioned by a V-cycle that is usually in single. */
#include "comms/node.h"
#include "comms/ranks.h"
#include "solvers/fused/cg.h"
#include "solvers/multigrid/choice.h"
#include "solvers/multigrid/cycle.h"
#include "src/base/memory.h"

/* Beyond this, r's rounding errors shift the mean of x by more than 1e-12 or so. */
static const double MOST_CONDITION_FOR_THE_MEAN = 1e7;

static int plan(System *system) {
  system->work_fields = 1;
  return system->settings.halo_depth = hierarchy_halo(system);
}

static Element element_of(const System *system) {
  return system->settings.cycle_precision == PRECISION_DOUBLE ? DOUBLES : FLOATS;
}

static double extra_bytes(const System *system) {
  Element element = element_of(system);
  return 2 * field_bytes(&system->a.grid, element) + hierarchy_bytes(system, element);
}

/* The rest waits for the first solve, so that it is inside the wall clock. */
static void *create(System *system) { return allocate(system->context, 1, sizeof(Cg)); }

static void apply_cycle(void *hierarchy, int flags) { cycle_apply(hierarchy, flags); }

static void set_up(Cg *cg, System *system) {
  const Operator *a = &system->a;
  const double expected = extra_bytes(system);
  choose_cycle(system);
  if (ranks_any(system->context, extra_bytes(system) > expected))
    node_require_memory(system->context,
                        system->context->device->bytes_taken + extra_bytes(system));
  Element element = element_of(system);
  allocate_for(system->context, cg);
  Hierarchy *hierarchy = hierarchy_create(system, element);
  const Level *finest = hierarchy->levels;
  Preconditioner cycle = {apply_cycle, hierarchy, element, finest->z, finest->rhs};
  Buffer d = field_create(&a->grid, element);
  *cg = cg_around(system, cycle, d, field_create(&a->grid, element));
  cg->tests_rr = true;
  allocate_for(system->context, NULL);
  ranks_agree(system->context);
}

static void forget(void *cg, System *system) {
  device_wait(system->context);
  release_all_of(system->context, cg);
  *(Cg *)cg = (Cg){0};
}

/* No face resists a uniform field, so the stopping rule hardly sees an error in the mean. The heat
 * in x is that in b, and using it can only reduce the error. */
static void restore_mean(const Solve *solve) {
  const Operator *a = &solve->system->a;
  const Grid *grid = &a->grid;
  Scalars verdict = device_scalars(grid->context);
  set_progress(grid->context, RUNNING);
  Sums lost = global_sums(grid->context, LAUNCH(grid, imbalance, a->variant, .mass = a->mass,
                                                .x = solve->x, .b = solve->b));
  field_rescale(grid, solve->x, 1, lost.of[0] / lost.of[1]);
  device_set_scalars(grid->context, verdict);
}

static void run(void *self, Solve *solve) {
  Cg *cg = self;
  if (!cg->system)
    set_up(cg, solve->system);
  cg_solve(cg, solve);
  /* In a steady state the balance is a check, which this would blind. */
  const Operator *a = &solve->system->a;
  if (operator_condition(a) > MOST_CONDITION_FOR_THE_MEAN && a->least_capacity > 0)
    restore_mean(solve);
}

const Method MULTIGRID = {.plan = plan,
                          .extra_bytes = extra_bytes,
                          .create = create,
                          .forget = forget,
                          .solve = run,
                          .formulas = {"norm(r) < eps * norm(r0)", "norm(r) < eps"}};
