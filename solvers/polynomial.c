#include "solvers/polynomial.h"

#include "comms/world.h"
#include "src/error.h"
#include "src/kernels/operator.h"
#include "src/profile.h"

/* A chosen halo is at most this share of a tile, which keeps the work done twice near a tenth. */
enum { SIDE_PER_HALO_CELL = 20 };

/* How far each step spoils the halo. */
static int reach_of_step(const System *system) {
  return system->settings.preconditioner == PRECONDITIONER_BLOCK ? BLOCK_ROWS : 1;
}

static int halo_cells(const System *system) {
  return reach_of_step(system) * (system->settings.halo_depth - 1) + 1;
}

int polynomial_plan(System *system) {
  int *depth = &system->settings.halo_depth;
  int side = layout_least_side(system->layout), reach = reach_of_step(system);
  int deepest = (side - 1) / reach + 1;
  /* One rank exchanges nothing, so a shallow halo would only keep steps from being fused. */
  if (*depth == 0 || world_size() == 1) {
    *depth = max_int(1, min_int(side / reach / SIDE_PER_HALO_CELL, DEEPEST_CHOSEN_HALO));
    while (DEEPEST_CHOSEN_HALO % *depth != 0)
      *depth -= 1;
  } else if (*depth > deepest) {
    note("halo_depth is reduced from %d to %d, because a rank's share of the mesh is only %d cells "
         "across",
         *depth, deepest, side);
    *depth = deepest;
  }
  return halo_cells(system);
}

Polynomial polynomial_create(System *system, const Buffer fields[POLYNOMIAL_FIELDS]) {
  int cells = halo_cells(system);
  return (Polynomial){
      .system = system,
      .deep_halo = cells == 1 ? system->halo
                              : halo_create(system->layout, &system->grid, cells, WITH_CORNERS),
      .z = fields[0],
      .next_z = fields[1],
      .d = fields[2],
      .next_d = fields[3]};
}

static void swap(Buffer *a, Buffer *b) {
  Buffer first = *a;
  *a = *b;
  *b = first;
}

void polynomial_start(Polynomial *polynomial) {
  const System *system = polynomial->system;
  const Grid *grid = &system->grid;
  Buffer r = system->work[0];
  if (polynomial->z == r)
    swap(&polynomial->z, &polynomial->next_z);
  if (system->settings.preconditioner == PRECONDITIONER_BLOCK)
    device_launch(LAUNCH_ON(grid, KERNEL_jac_block, system->c, r, polynomial->z));
  else
    field_copy(grid, DOUBLES, polynomial->z, 1, r);
  if (system->settings.preconditioner == PRECONDITIONER_DIAGONAL)
    device_launch(LAUNCH_ON(grid, KERNEL_jac_diag, system->c, polynomial->z));
  polynomial_restart(polynomial);
}

void polynomial_restart(Polynomial *polynomial) {
  Spectrum spectrum = polynomial->system->spectrum;
  polynomial->centre = (spectrum.highest + spectrum.lowest) / 2;
  polynomial->radius = (spectrum.highest - spectrum.lowest) / 2;
  polynomial->rho = 0;
}

static void next_coefficients(Polynomial *polynomial, double *a, double *b) {
  double sigma = polynomial->centre / polynomial->radius, last = polynomial->rho;
  polynomial->rho = last == 0 ? 1 / sigma : 1 / (2 * sigma - last);
  *a = polynomial->rho * last;
  *b = last == 0 ? 1 / polynomial->centre : 2 * polynomial->rho / polynomial->radius;
}

/* The launch for as many of `steps` as one pass can take. */
static Launch next_pass(Polynomial *polynomial, int steps, Buffer x) {
  static const KernelId SINGLE[] = {KERNEL_cheby_step, KERNEL_cheby_step_diag,
                                    KERNEL_cheby_step_block};
  static const KernelId FUSED[] = {KERNEL_cheby_steps, KERNEL_cheby_steps_diag};
  const System *system = polynomial->system;
  Preconditioner preconditioner = system->settings.preconditioner;
  bool fuses = preconditioner != PRECONDITIONER_BLOCK && device_has_tuned(FUSED[preconditioner]);
  Launch launch =
      LAUNCH_ON(&system->grid, (fuses ? FUSED : SINGLE)[preconditioner], system->c, polynomial->z,
                polynomial->d, polynomial->next_z, polynomial->next_d, x);
  launch.parameters.steps = fuses ? divide_up(steps, divide_up(steps, MOST_FUSED_STEPS)) : 1;
  for (int n = 0; n < launch.parameters.steps; n++)
    next_coefficients(polynomial, &launch.parameters.a[n], &launch.parameters.b[n]);
  return launch;
}

/* Each pass is right on a smaller box than the one before, and the last on the tile alone. */
static void advance_on_one_halo(Polynomial *polynomial, int steps, Buffer x) {
  const Grid *grid = &polynomial->system->grid;
  int reach = reach_of_step(polynomial->system);
  for (int left = steps; left > 0;) {
    Launch pass = next_pass(polynomial, left, x);
    bool is_first = left == steps;
    left -= pass.parameters.steps;
    pass.parameters.box = grid_around(grid, left * reach);
    if (is_first)
      launch_overlapped(grid, polynomial->deep_halo, (Cargo){DOUBLES, polynomial->z, polynomial->d},
                        pass.parameters.steps, pass, NO_GLOBAL_SUM);
    else
      device_launch(pass);
    swap(&polynomial->z, &polynomial->next_z);
    swap(&polynomial->d, &polynomial->next_d);
  }
}

void polynomial_advance(Polynomial *polynomial, int steps, Buffer x) {
  int depth = polynomial->system->settings.halo_depth;
  work_done.operator_applications += steps;
  for (; steps > 0; steps -= depth)
    advance_on_one_halo(polynomial, min_int(steps, depth), x);
}

Launch polynomial_last_step(Polynomial *polynomial, Buffer x) {
  const System *system = polynomial->system;
  Launch launch =
      LAUNCH_ON(&system->grid, KERNEL_ppcg_end, system->work[0], polynomial->z, polynomial->d, x);
  next_coefficients(polynomial, &launch.parameters.a[0], &launch.parameters.b[0]);
  return launch;
}

Sums polynomial_norms(const Polynomial *polynomial) {
  const System *system = polynomial->system;
  static const KernelId NORMS[] = {KERNEL_residual_norms, KERNEL_residual_norms_diag,
                                   KERNEL_residual_norms_block};
  return global_sums(
      LAUNCH_ON(&system->grid, NORMS[system->settings.preconditioner], system->c, polynomial->z));
}
