#include "solvers/fused/deep_halo.h"

#include <limits.h>

#include "comms/ranks.h"

/* A number of steps that divides into full passes, both in 2D and in 3D. */
enum { WHOLE_PASSES = MOST_FUSED_STEPS * MOST_FUSED_STEPS_3D };

/* The cells of halo that each step invalidates. */
static int reach_of_step(const System *system) {
  return system->settings.preconditioner == PRECONDITIONER_BLOCK ? BLOCK_ROWS : 1;
}

static int variant_of(const System *system) {
  return scaled_variant(&system->a, system->settings.preconditioner);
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

/* Without neighbours, a shallow halo would only keep steps from being fused. An exchange that
 * overlaps has one pass to hide behind. A CPU loses more by a short pass than by another exchange.
 */
static int wanted_depth(const System *system, int side) {
  const Transport *transport = system->context->transport;
  if (side == INT_MAX)
    return WHOLE_PASSES;
  if (transport_hides_messages(transport))
    return most_fused_steps_of_all(system);
  if (transport->is_gpu)
    return DEEPEST_CHOSEN_HALO;
  return DEEPEST_CHOSEN_HALO - DEEPEST_CHOSEN_HALO % most_fused_steps_of_all(system);
}

static int halo_cells(const System *system) {
  return reach_of_step(system) * (system->settings.halo_depth - 1) + 1;
}

int deep_halo_plan(System *system) {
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
    const int wanted = wanted_depth(system, side);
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

DeepHalo deep_halo_create(const System *system) {
  const int cells = halo_cells(system);
  return (DeepHalo){
      .transfer = cells == 1 ? system->a.halo
                             : halo_create(&system->a.grid, system->layout, cells, WITH_CORNERS),
      .is_tuned = fuses_steps(system),
      .steps_per_pass = fuses_steps(system) ? most_fused_steps(system) : 1};
}

static void steps_on_one_halo(const DeepHalo *halo, Polynomial *polynomial, int count, double *x) {
  const System *system = polynomial->system;
  const Grid *grid = &system->a.grid;
  for (int left = count, steps; left > 0; left -= steps) {
    steps = divide_up(left, divide_up(left, halo->steps_per_pass)); /* passes of equal length */
    const FieldPair z_and_d = {DOUBLES, polynomial->z, polynomial->d};
    Launch pass = polynomial_steps_launch(polynomial, steps, halo->is_tuned, x);
    pass.parameters.box = grid_around(grid, (left - steps) * reach_of_step(system));
    if (left == count)
      launch_overlapped(grid, halo->transfer, z_and_d, steps, pass, NO_GLOBAL_SUM);
    else
      device_launch(system->context, pass);
  }
}

void deep_halo_steps(const DeepHalo *halo, Polynomial *polynomial, int steps, double *x) {
  const int depth = polynomial->system->settings.halo_depth;
  for (; steps > 0; steps -= depth)
    if (depth == 1 && !halo->is_tuned)
      polynomial_step(polynomial, x);
    else
      steps_on_one_halo(halo, polynomial, min_int(steps, depth), x);
}
