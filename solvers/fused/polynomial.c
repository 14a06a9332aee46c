#include "solvers/fused/polynomial.h"

#include <limits.h>

#include "comms/ranks.h"
#include "solvers/fused/cg.h"
#include "src/device/profile.h"

/* So many steps fill their passes, in 2D and in 3D. */
enum { WHOLE_PASSES = MOST_FUSED_STEPS * MOST_FUSED_STEPS_3D };

/* How far each step spoils the halo. */
static int reach_of_step(const System *system) {
  return system->settings.preconditioner == PRECONDITIONER_BLOCK ? BLOCK_ROWS : 1;
}

static int variant_of(const System *system) {
  return system->a.variant |
         (system->settings.preconditioner == PRECONDITIONER_DIAGONAL ? SCALED : 0);
}

static bool fuses_steps(const System *system) {
  return system->settings.preconditioner != PRECONDITIONER_BLOCK &&
         device_has_tuned(system->context, KERNEL_cheby_steps, variant_of(system));
}

static int most_fused_steps(const System *system) {
  const int most = system->a.axes == AXES ? MOST_FUSED_STEPS_3D : MOST_FUSED_STEPS;
  return fuses_steps(system) ? device_fused_steps(system->context, variant_of(system), most) : most;
}

/* Collective, since ranks on different devices must still agree on the halo. */
static int most_fused_steps_of_all(const System *system) {
  int steps = most_fused_steps(system);
  ranks_reduce(system->context, &steps, 1, MPI_INT, MPI_MIN);
  return steps;
}

static int halo_cells(const System *system) {
  return reach_of_step(system) * (system->settings.halo_depth - 1) + 1;
}

int polynomial_plan(System *system) {
  int *depth = &system->settings.halo_depth;
  int side = layout_least_side(system->layout), reach = reach_of_step(system);
  int deepest = (side - 1) / reach + 1;
  if (system->layout->wraps.along[Y] && layout_mesh(system->layout).hi[Y] % reach != 0) {
    if (*depth > 1)
      note(system->context,
           "halo_depth is reduced from %d to 1, because jac_block's blocks do not divide the "
           "periodic y_cells",
           *depth);
    *depth = 1;
  } else if (*depth == 0 || side == INT_MAX) {
    /* Without neighbours, a shallow halo would only keep steps from being fused. An exchange that
     * overlaps has one pass to hide behind. */
    const bool is_hidden = transport_hides_messages(system->context->transport);
    const int wanted = side == INT_MAX ? WHOLE_PASSES
                       : is_hidden     ? most_fused_steps_of_all(system)
                                       : DEEPEST_CHOSEN_HALO;
    *depth = max_int(1, min_int(side / reach / SIDE_PER_HALO_CELL, wanted));
    while (*depth > 1 && WHOLE_PASSES % *depth != 0)
      *depth -= 1;
  } else if (*depth > deepest) {
    note(system->context,
         "halo_depth is reduced from %d to %d, because a rank's share of the mesh is only %d cells "
         "across",
         *depth, deepest, side);
    *depth = deepest;
  }
  return halo_cells(system);
}

Polynomial polynomial_create(System *system, double *const fields[POLYNOMIAL_FIELDS]) {
  int cells = halo_cells(system);
  return (Polynomial){
      .system = system,
      .deep_halo = cells == 1 ? system->halo
                              : halo_create(&system->a.grid, system->layout, cells, WITH_CORNERS),
      .steps_per_pass = fuses_steps(system) ? most_fused_steps(system) : 1,
      .z = fields[0],
      .next_z = fields[1],
      .d = fields[2],
      .next_d = fields[3]};
}

static void swap(double **a, double **b) {
  double *first = *a;
  *a = *b;
  *b = first;
}

void polynomial_start(Polynomial *polynomial) {
  const System *system = polynomial->system;
  const PreconditionerKind preconditioner = system->settings.preconditioner;
  const double *r = system->work[0];
  if (polynomial->z == r)
    swap(&polynomial->z, &polynomial->next_z);
  if (preconditioner != PRECONDITIONER_BLOCK)
    field_copy(&system->a.grid, DOUBLES, polynomial->z, 1, r);
  if (preconditioner != PRECONDITIONER_NONE)
    device_launch(system->context, precondition_launch(system, r, polynomial->z));
  polynomial_restart(polynomial);
}

void polynomial_restart(Polynomial *polynomial) {
  Spectrum spectrum = polynomial->system->spectrum;
  polynomial->centre = (spectrum.highest + spectrum.lowest) / 2;
  polynomial->radius = (spectrum.highest - spectrum.lowest) / 2;
  polynomial->rho = 0;
}

static Recurrence next_coefficients(Polynomial *polynomial) {
  double sigma = polynomial->centre / polynomial->radius, last = polynomial->rho;
  polynomial->rho = last == 0 ? 1 / sigma : 1 / (2 * sigma - last);
  return (Recurrence){polynomial->rho * last, last == 0 ? 1 / polynomial->centre
                                                        : 2 * polynomial->rho / polynomial->radius};
}

/* Each pass is right on a smaller box than the one before, and the last on the tile alone. */
static void advance_on_one_halo(Polynomial *polynomial, int count, double *x) {
  const System *system = polynomial->system;
  const Operator *a = &system->a;
  const PreconditionerKind preconditioner = system->settings.preconditioner;
  for (int left = count; left > 0;) {
    Steps steps = {.count = divide_up(left, divide_up(left, polynomial->steps_per_pass))};
    for (int n = 0; n < steps.count; n++)
      steps.of[n] = next_coefficients(polynomial);

#define STEP(kernel)                                                                               \
  LAUNCH(&a->grid, kernel, variant_of(system), OPERATOR_OF(a), .z = polynomial->z,                 \
         .d = polynomial->d, .next_z = polynomial->next_z, .next_d = polynomial->next_d, .x = x,   \
         .steps = steps)
    Launch pass = fuses_steps(system)                      ? STEP(cheby_steps)
                  : preconditioner == PRECONDITIONER_BLOCK ? STEP(cheby_block_step)
                                                           : STEP(cheby_step);
    bool is_first = left == count;
    left -= steps.count;
    pass.parameters.box = grid_around(&a->grid, left * reach_of_step(system));
    if (is_first)
      launch_overlapped(&a->grid, polynomial->deep_halo,
                        (Cargo){DOUBLES, polynomial->z, polynomial->d}, steps.count, pass,
                        NO_GLOBAL_SUM);
    else
      device_launch(system->context, pass);
    swap(&polynomial->z, &polynomial->next_z);
    swap(&polynomial->d, &polynomial->next_d);
  }
}

void polynomial_advance(Polynomial *polynomial, int steps, double *x) {
  int depth = polynomial->system->settings.halo_depth;
  polynomial->system->context->profile->work.operator_applications += steps;
  for (; steps > 0; steps -= depth)
    advance_on_one_halo(polynomial, min_int(steps, depth), x);
}

Launch polynomial_last_step(Polynomial *polynomial, double *x) {
  const System *system = polynomial->system;
  return LAUNCH(&system->a.grid, ppcg_end, 0, .r = system->work[0], .z = polynomial->z,
                .d = polynomial->d, .x = x, .step = next_coefficients(polynomial));
}

Sums polynomial_norms(const Polynomial *polynomial) {
  const System *system = polynomial->system;
  const Operator *a = &system->a;
  return global_sums(system->context, system->settings.preconditioner == PRECONDITIONER_BLOCK
                                          ? LAUNCH(&a->grid, block_residual_norms, a->variant,
                                                   OPERATOR_OF(a), .z = polynomial->z)
                                          : LAUNCH(&a->grid, residual_norms, variant_of(system),
                                                   OPERATOR_OF(a), .z = polynomial->z));
}
