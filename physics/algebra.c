#include "physics/algebra.h"

#include "comms/ranks.h"
#include "physics/remedy.h"
#include "physics/units.h"
#include "solvers/linear/vectors.h"
#include "src/base/bands.h"
#include "src/device/arrays.h"

/* Returns its largest magnitude. */
static double load(const Simulation *simulation, double *field, const double *values,
                   const char *name) {
  const Operator *a = &simulation->system.a;
  const Grid *grid = &a->grid;
  const Box tile = grid_users_tile(grid);
  field_upload(grid, field, tile, values);
  double largest = range_magnitude(extremes_of(&simulation->heat.extremes, field));
  for (int number = 0; !isfinite(largest) && number < band_count(tile); number++)
    require_values(grid, a->axes, field, band_of(tile, number), name, ANY_FINITE_VALUE);
  ranks_max(grid->context, &largest, 1);
  return largest;
}

static double *cleared_x(Simulation *simulation) {
  const Grid *grid = &simulation->system.a.grid;
  if (!simulation->x)
    simulation->x = field_create(grid, DOUBLES);
  field_clear(grid, DOUBLES, simulation->x);
  return simulation->x;
}

/* An inert cell's x is its b. With no residual there, no solver need look at it. */
static void solve_inert_cells(const Simulation *simulation, const Solve *solve) {
  const Operator *a = &simulation->system.a;
  const Grid *grid = &a->grid;
  double *mask = simulation->system.work[0];
  field_clear(grid, DOUBLES, mask);
  body_add(&simulation->heat.body, QUANTITY_IS_INERT, 1, grid, grid->tile, DOUBLES, mask);
  field_rescale(grid, mask, -1, 1);
  device_launch(grid->context, LAUNCH(grid, multiply, 0, .by = mask, .v = solve->x));
  field_rescale(grid, mask, -1, 1);
  device_launch(grid->context, LAUNCH(grid, multiply, 0, .by = solve->b, .v = mask));
  vector_axpy(a, 1, mask, solve->x);
}

void algebra_solve(Simulation *simulation, const double *b, double *x, bool is_guessed) {
  System *system = &simulation->system;
  const Grid *grid = &system->a.grid;
  const double largest = load(simulation, simulation->b, b, "b");
  Solve solve = {.x = cleared_x(simulation), .b = simulation->b};
  solve.unit = bring_into_range(grid, solve.b, largest, "entry of b");
  double norm_of_b = 0;
  if (is_guessed && largest > 0) {
    load(simulation, solve.x, x, "the first guess");
    field_rescale(grid, solve.x, 1 / solve.unit, 0);
    norm_of_b = solve.unit * sqrt(vector_dot(&system->a, solve.b, solve.b));
  }
  if (system->a.has_gaps)
    solve_inert_cells(simulation, &solve);

  const Demand demand = {.solve = &solve,
                         .heat = &simulation->heat,
                         .earlier = EMPTY_RANGE,
                         .portions = 1,
                         .steps_left = 1};
  simulation->spectrum_before = system->spectrum;
  const Accuracy found = simulation_solve_accurately(simulation, &solve, &demand, norm_of_b);
  system->spectrum = simulation->spectrum_before;
  solve.result.error_bound = share_of(accuracy_bound(&found), range_magnitude(found.range));
  simulation->result = solve.result;

  const Doubt doubt = {.error = error_share(found.error, found.range, 1)};
  if (solve.result.extra_iterations > 0)
    note_extra_iterations(&solve, 0);
  if (ended_at_limit(&solve))
    tell_of_limit(&solve, 0);
  if (doubt.error > MOST_ERROR && accuracy_has_failed(&found))
    fail_by_doubt(&demand, found.outcome, doubt);
  if (doubt.error > MOST_ERROR)
    warn_of_doubt(&solve, doubt);
  read_scaled(grid, solve.x, solve.unit, grid_users_tile(grid), x);
}

void algebra_apply(Simulation *simulation, const double *x, double *y) {
  const Operator *a = &simulation->system.a;
  double *given = cleared_x(simulation);
  load(simulation, given, x, "x");
  operator_apply(a, given, simulation->b);
  field_download(&a->grid, simulation->b, grid_users_tile(&a->grid), y);
}

void algebra_precondition(Simulation *simulation, const double *r, double *z) {
  const Grid *grid = &simulation->system.a.grid;
  double *v = cleared_x(simulation);
  load(simulation, v, r, "r");
  corrector_cycle(&simulation->corrector, v);
  field_download(grid, v, grid_users_tile(grid), z);
}
