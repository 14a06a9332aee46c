/* CG in double precision, preconditioned by a V-cycle that is usually in single. */
#include "solvers/cycle.h"
#include "solvers/pcg.h"
#include "src/memory.h"

/* Rounding z to single precision spoils it, in A's norm, by 6e-8 times the root of this. */
static const double MOST_CONDITION_FOR_FLOATS = 1e9;

typedef struct {
  Pcg pcg;
  Hierarchy *hierarchy;
} Multigrid;

static int plan(System *system) {
  system->settings.preconditioner = PRECONDITIONER_NONE;
  return system->settings.halo_depth = LEVEL_HALO;
}

static Element element_of(const System *system) {
  return system->settings.cycle_precision == PRECISION_DOUBLE ? DOUBLES : FLOATS;
}

static double extra_bytes(const System *system) {
  Element element = element_of(system);
  return 2 * field_bytes(&system->grid, element) + hierarchy_bytes(system, element);
}

static void *create(System *system) {
  Multigrid *multigrid = memory_on_host(1, sizeof *multigrid);
  multigrid->pcg.system = system;
  return multigrid;
}

static void apply_cycle(void *hierarchy, int flags) { cycle_apply(hierarchy, flags); }

static void set_up(Multigrid *multigrid, System *system) {
  if (system->settings.cycle_precision == PRECISION_AUTO) {
    bool fits = system_certain_spectrum(system).highest <= MOST_CONDITION_FOR_FLOATS;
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

static void solve(void *self, Step *step) {
  Multigrid *multigrid = self;
  if (!multigrid->hierarchy)
    set_up(multigrid, step->system);
  pcg_start(&multigrid->pcg, step_fresh_scalars(step, 0));
  pcg_end(&multigrid->pcg, step_iterate(step, pcg_iteration, &multigrid->pcg));
}

const Method MULTIGRID = {
    .work_fields = 1, .plan = plan, .extra_bytes = extra_bytes, .create = create, .solve = solve};
