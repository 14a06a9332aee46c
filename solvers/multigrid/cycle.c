#include "solvers/multigrid/cycle.h"

#include "solvers/multigrid/fused_cycle.h"
#include "solvers/multigrid/graph_cycle.h"
#include "src/base/regions.h"

/* Red-black Gauss-Seidel, from z to `spare` and back. Each half sweep is valid on a box one cell
 * smaller than the one before. The last is valid to `margin` cells beyond the tile, and copies the
 * other colour for one more. */
static void sweep(const Hierarchy *hierarchy, const Level *level, Buffer z, Buffer spare,
                  int first_colour, int margin, int first_variant) {
  const Grid *grid = &level->grid;
  const int over_relaxed = first_colour == RED ? OVER_RELAXED_DOWN : OVER_RELAXED_UP;
  for (int n = 0; n < HALF_SWEEPS; n++)
    launch_over(grid->context,
                LAUNCH(grid, smooth, hierarchy_variant(hierarchy) | (n == 0 ? first_variant : 0),
                       LEVEL_OF(hierarchy, level), .z = n % 2 ? spare : z,
                       .next_z = n % 2 ? z : spare, .colour = (first_colour + n) & 1,
                       .is_over_relaxed = n == over_relaxed),
                grid_around(grid, margin + max_int(HALF_SWEEPS - 1 - n, 1)));
}

static void presmooth(const Hierarchy *hierarchy, const Level *level) {
  sweep(hierarchy, level, level->smoothed, level->z, RED, level->smoothed_margin, FROM_ZERO);
}

/* In the opposite order, which makes the cycle symmetric. */
static void postsmooth(const Hierarchy *hierarchy, const Level *level) {
  sweep(hierarchy, level, level->z, level->smoothed, BLACK, level->z_margin, 0);
}

/* z is free until the way up, and holds the residual. */
static void restrict_to_coarse(const Hierarchy *hierarchy, const Level *level) {
  const Grid *grid = &level->grid;
  const int variant = hierarchy_variant(hierarchy);
  if (box_is_empty(level->coarse.box))
    return;
  launch_over(grid->context,
              LAUNCH(grid, level_residual, variant, LEVEL_OF(hierarchy, level),
                     .z = level->smoothed, .residual = level->z),
              grid_around(grid, level->smoothed_margin - 1));
  launch_over(grid->context,
              LAUNCH(grid, restrict_residual, variant, .residual = level->z,
                     .coarse_rhs = level->coarse_rhs, .coarse = level->coarse),
              level->coarse.box);
}

static void add_correction(const Hierarchy *hierarchy, const Level *level) {
  launch_over(level->grid.context,
              LAUNCH(&level->grid, prolong, hierarchy->element, CORRECTION_OF(level)),
              grid_around(&level->grid, level->z_margin + HALF_SWEEPS));
}

static void sum_for_cg(const Hierarchy *hierarchy, const Level *level, int flags) {
  if (flags != NO_GLOBAL_SUM)
    launch_summed(level->grid.context,
                  LAUNCH(&level->grid, cycle_sums, hierarchy_variant(hierarchy),
                         LEVEL_OF(hierarchy, level), .z = level->z),
                  flags);
}

/* Exchanges `field`'s halo, if there is a transfer. Then, on a padded level, copies z into `to`,
 * adding or dropping the padding cells to suit the level that reads it next. */
static void exchange_and_rewrap(const Hierarchy *hierarchy, const Level *level, Transfer *halo,
                                Buffer field, Rewrapping how, Buffer to) {
  if (halo)
    transfer_now(halo, (FieldPair){hierarchy->element, field, NULL});
  launch_over(level->grid.context,
              LAUNCH(&level->grid, rewrap, hierarchy->element, .from = level->z, .to = to,
                     .periods = how.periods),
              how.box);
}

/* Solves A z = rhs on level `number`, approximately. R adds up the cells that merge, and P copies a
 * coarse cell to each of them. */
static void v_cycle(const Hierarchy *hierarchy, int number, int flags) {
  const Level *level = &hierarchy->levels[number];
  Context *context = level->grid.context;
  Profile *profile = context->profile;
  REGION_BEGINS(context, INNER_REGION, "level %d", number);
  profile->level = number;
  exchange_and_rewrap(hierarchy, level, level->rhs_halo, level->rhs, level->arriving, level->rhs);

  if (!fused_way_down(hierarchy, level)) {
    presmooth(hierarchy, level);          /* z = two sweeps from 0 */
    restrict_to_coarse(hierarchy, level); /* coarse rhs = R (rhs - A z) */
  }
  if (number + 1 < hierarchy->level_count)
    v_cycle(hierarchy, number + 1, NO_GLOBAL_SUM); /* coarse z = (coarse A)^-1 coarse rhs */
  else if (hierarchy->graphs)
    graph_cycle_apply(hierarchy); /* the same, on aggregates */
  profile->level = number;
  if (!fused_way_up(hierarchy, level, flags)) {
    add_correction(hierarchy, level);    /* z += weight P coarse z */
    postsmooth(hierarchy, level);        /* two more sweeps */
    sum_for_cg(hierarchy, level, flags); /* rhs.z and z.Az */
  }

  exchange_and_rewrap(hierarchy, level, level->z_halo, level->z, level->leaving, level->smoothed);
  REGION_ENDS(context);
}

/* A padded finest level is not A, so its sums must come from A itself. */
static void sum_with_operator(const Hierarchy *hierarchy, int flags) {
  const Operator *a = &hierarchy->system->a;
  const Level *finest = hierarchy->levels;
  launch_overlapped(&a->grid, a->halo, (FieldPair){hierarchy->element, finest->z, NULL}, 1,
                    LAUNCH(&a->grid, finest_sums, hierarchy_variant(hierarchy), OPERATOR_OF(a),
                           .rhs = finest->rhs, .z = finest->z),
                    flags);
}

void cycle_apply(const Hierarchy *hierarchy, int flags) {
  const Grid *finest = &hierarchy->levels->grid;
  const bool is_padded = box_cells(finest->mesh) > box_cells(hierarchy->system->a.grid.mesh);
  Profile *profile = finest->context->profile;
  v_cycle(hierarchy, 0, is_padded ? NO_GLOBAL_SUM : flags);
  if (is_padded)
    sum_with_operator(hierarchy, flags);
  profile->level = NO_LEVEL;
  profile->work.operator_applications += HALF_SWEEPS + 1; /* four sweeps and a residual */
}
