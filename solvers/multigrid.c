/* CG in double precision, preconditioned by a V-cycle that is usually in single. */
#include "solvers/cycle.h"
#include "solvers/pcg.h"
#include "src/memory.h"

/* Single precision costs iterations in proportion to the operator's condition and to the contrast
 * between materials. On random problems, it began to do so where their product passed this. */
static const double MOST_STIFFNESS_FOR_FLOATS = 1e11;

/* Beyond this, r's rounding errors shift the mean temperature by more than 1e-12 or so. */
static const double MOST_CONDITION_FOR_THE_MEAN = 1e7;

typedef struct {
  Pcg pcg;
  Hierarchy *hierarchy;
} Multigrid;

static int plan(System *system) {
  system->work_fields = 1;
  return system->settings.halo_depth = LEVEL_HALO;
}

static Element element_of(const System *system) {
  return system->settings.cycle_precision == PRECISION_DOUBLE ? DOUBLES : FLOATS;
}

static double extra_bytes(const System *system) {
  Element element = element_of(system);
  return 2 * field_bytes(&system->grid, element) + hierarchy_bytes(system, element);
}

/* The rest waits for the first step, so that it is inside the wall clock. */
static void *create(System *system) {
  (void)system;
  return memory_on_host(1, sizeof(Multigrid));
}

static void apply_cycle(void *hierarchy, int flags) { cycle_apply(hierarchy, flags); }

static void set_up(Multigrid *multigrid, System *system) {
  if (system->settings.cycle_precision == PRECISION_AUTO) {
    double condition = system_condition(system);
    bool fits = condition * system->most_c / system->least_c <= MOST_STIFFNESS_FOR_FLOATS;
    system->settings.cycle_precision = fits ? PRECISION_SINGLE : PRECISION_DOUBLE;
    if (!fits)
      system_require_memory(memory_taken() + extra_bytes(system));
  }
  Element element = element_of(system);
  multigrid->hierarchy = hierarchy_create(system, element);
  const Level *finest = multigrid->hierarchy->levels;
  multigrid->pcg =
      (Pcg){.system = system,
            .form = PCG_CYCLE,
            .tests_rr = true,
            .element = element,
            .z = finest->leaving_z,
            .d = {field_create(&system->grid, element), field_create(&system->grid, element)},
            .rhs = finest->arriving_rhs,
            .precondition = apply_cycle,
            .self = multigrid->hierarchy};
}

static double total_of(const System *system, Buffer u) {
  return global_sums(LAUNCH_ON(&system->grid, KERNEL_summary, system->c, u)).of[1];
}

/* A uniform field is A's eigenvector for its least eigenvalue, so the stopping rule hardly sees an
 * error in the mean. Conservation gives the right one, and using it can only reduce the residual.
 */
static void conserve_energy(const System *system) {
  Scalars verdict = device_scalars();
  device_set_scalars((Scalars){.progress = RUNNING});
  double before = total_of(system, system->u0), after = total_of(system, system->u);
  Launch shift = LAUNCH_ON(&system->grid, KERNEL_rescale, system->u);
  shift.parameters.a[0] = 1;
  shift.parameters.b[0] = (before - after) / (double)box_cells(system->grid.mesh);
  device_launch(shift);
  device_set_scalars(verdict);
}

static void solve(void *self, Step *step) {
  Multigrid *multigrid = self;
  if (!multigrid->hierarchy)
    set_up(multigrid, step->system);
  pcg_start(&multigrid->pcg, step_fresh_scalars(step, 0));
  pcg_end(&multigrid->pcg, step_iterate(step, pcg_iteration, &multigrid->pcg));
  if (system_condition(step->system) > MOST_CONDITION_FOR_THE_MEAN)
    conserve_energy(step->system);
}

const Method MULTIGRID = {
    .plan = plan, .extra_bytes = extra_bytes, .create = create, .solve = solve};
