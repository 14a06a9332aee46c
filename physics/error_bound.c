#include "physics/error_bound.h"

#include <float.h>

#include "comms/ranks.h"
#include "src/base/memory.h"

/* After thousands of updates, x is good to this share of its largest value, at worst. */
static const double ROUNDING_OF_X = 1e-12;

Examiner examiner_create(const System *system) {
  Box columns = system->a.grid.tile;
  columns.hi[Y] = divide_up(box_height(columns), COLUMN_ROWS);
  columns.lo[Y] = 0;
  Examiner examiner = {.system = system, .columns = columns};
  examiner.maxima = device_allocate(system->context, 2 * box_cells(columns) * sizeof(double));
  examiner.maxima_on_host = allocate(system->context, 2 * box_cells(columns), sizeof(double));
  return examiner;
}

/* Runs a kernel that stores `sets` maxima for each column, and finds the largest of each set. */
static void find_maxima(const Examiner *examiner, Launch launch, int sets, double *largest) {
  Context *context = examiner->system->context;
  const int64_t count = box_cells(examiner->columns);
  const double *maxima = examiner->maxima_on_host;
  launch_over(context, launch, examiner->columns);
  device_download(context, examiner->maxima_on_host, examiner->maxima, 0,
                  sets * count * sizeof *maxima);
  for (int set = 0; set < sets; set++) {
    double most = -HUGE_VAL;
    for (int64_t n = set * count; n < (set + 1) * count; n++)
      most = maxima[n] > most ? maxima[n] : most;
    largest[set] = most;
  }
  ranks_max(context, largest, sets);
}

TealeafRange examiner_range(const Examiner *examiner, const double *field) {
  const Grid *grid = &examiner->system->a.grid;
  double largest[2];
  find_maxima(examiner,
              LAUNCH(grid, column_extremes, 0, .v = field, .cells = grid->tile,
                     .maxima = examiner->maxima, .maxima_frame = frame_of(examiner->columns),
                     .columns = box_cells(examiner->columns)),
              2, largest);
  return (TealeafRange){-largest[1], largest[0]};
}

/* It leaves out entries below `ignored` times the diagonal. */
static double bound_by_capacity(const Examiner *examiner, double ignored) {
  const Operator *a = &examiner->system->a;
  double bound = HUGE_VAL;
  if (a->least_capacity > 0)
    find_maxima(examiner,
                LAUNCH(&a->grid, largest_residual, a->variant, OPERATOR_OF(a),
                       .v = examiner->system->work[0], .capacity = a->capacity,
                       .cells = a->grid.tile, .ignored = ignored, .maxima = examiner->maxima,
                       .maxima_frame = frame_of(examiner->columns)),
                1, &bound);
  return bound;
}

/* As in a steady state, or near one. */
static bool is_held_by_sides(const Operator *a) {
  return operator_floor(a) > 2 * a->least_capacity;
}

ResidualSize examine_residual(const Examiner *examiner) {
  const Operator *a = &examiner->system->a;
  const double *r = examiner->system->work[0];
  const Sums norms = global_sums(a->grid.context, LAUNCH(&a->grid, norms, 0, .v = r));
  if (!isfinite(norms.of[1]))
    return (ResidualSize){HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL};
  const double bound = bound_by_capacity(examiner, 0);
  const double estimate = is_held_by_sides(a)
                              ? range_magnitude(examiner_range(examiner, r)) / operator_floor(a)
                              : HUGE_VAL;
  return (ResidualSize){sqrt(norms.of[0]), norms.of[1], bound, fmin(bound, estimate)};
}

bool bound_may_be_loose(const Examiner *examiner, ResidualSize size, double largest_x) {
  return is_held_by_sides(&examiner->system->a) ||
         bound_by_capacity(examiner, ROUNDING_OF_X * largest_x) < size.bound / 2;
}

bool hides_the_mean(const Operator *a) { return operator_condition(a) * DBL_EPSILON > 1; }

/* No face carries more of the error's heat than the residual's total, and a path between two cells
 * crosses the mesh at most once along each axis. */
double error_spread_bound(const Operator *a, double total) {
  double resistance = 0;
  for (int axis = 0; axis < a->axes; axis++)
    resistance += (a->grid.mesh.hi[axis] - 1) / (2 * a->weights.along[axis] * a->least_c);
  return total * resistance;
}
