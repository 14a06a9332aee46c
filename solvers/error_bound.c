#include "solvers/error_bound.h"

#include "comms/ranks.h"
#include "solvers/system.h"
#include "src/memory.h"

Examiner examiner_create(System *system) {
  Box columns = system->a.grid.tile;
  columns.hi[Y] = divide_up(box_height(columns), COLUMN_ROWS);
  columns.lo[Y] = 0;
  Examiner examiner = {.system = system, .columns = columns};
  examiner.maxima = device_allocate(system->context, box_cells(columns) * sizeof(double));
  examiner.maxima_on_host = allocate(system->context, box_cells(columns), sizeof(double));
  return examiner;
}

static double largest_by(const Examiner *examiner, KernelId kernel, const double *field,
                         double ignored) {
  const Operator *a = &examiner->system->a;
  Context *context = a->grid.context;
  Box columns = examiner->columns;
  launch_over(context,
              LAUNCH(&a->grid, kernel, MAXIMUM_TAKES, OPERATOR_OF(a), .v = field,
                     .capacity = a->capacity, .cells = a->grid.tile, .ignored = ignored,
                     .maxima = examiner->maxima, .maxima_frame = frame_of(columns)),
              columns);

  double most = 0, *maxima = examiner->maxima_on_host;
  const int64_t count = box_cells(columns);
  device_download(context, maxima, examiner->maxima, 0, count * sizeof *maxima);
  for (int64_t n = 0; n < count; n++)
    most = maxima[n] > most ? maxima[n] : most;
  ranks_max(context, &most, 1);
  return most;
}

double examiner_largest(const Examiner *examiner, const double *field) {
  return largest_by(examiner, KERNEL_largest, field, 0);
}

/* The error that the residual in work[0] can stand for, leaving out entries below `ignored` times
 * the diagonal. */
static double bound_by_capacity(const Examiner *examiner, double ignored) {
  const System *system = examiner->system;
  if (system->a.least_capacity == 0)
    return HUGE_VAL;
  return largest_by(examiner, system->a.kernels->largest_residual, system->work[0], ignored);
}

/* In or near a steady state, the open sides hold the temperature far more than the capacity does.
 */
static bool is_held_by_sides(const Operator *a) {
  return operator_floor(a) > 2 * a->least_capacity;
}

static double estimate_by_sides(const Examiner *examiner) {
  const System *system = examiner->system;
  if (!is_held_by_sides(&system->a))
    return HUGE_VAL;
  return examiner_largest(examiner, system->work[0]) / operator_floor(&system->a);
}

/* A check must not cost the run, so it does without if there is no room. */
static bool has_correction_field(Examiner *examiner) {
  const Grid *grid = &examiner->system->a.grid;
  if (!examiner->correction)
    examiner->correction =
        device_try_to_allocate(grid->context, (size_t)field_bytes(grid, DOUBLES));
  return !ranks_any(grid->context, !examiner->correction);
}

/* The rounding of x, times large faces, is a residual that stands for almost no error, but can hide
 * one. For any v the error is at most max|v| + max|r - A v|, so this solves A v = r. */
static double bound_by_solving(Examiner *examiner, const Solve *first, double reduction) {
  System *system = examiner->system;
  Context *context = system->context;
  const bool tests_rz = system->settings.solver == SOLVER_PPCG ||
                        system->settings.preconditioner != PRECONDITIONER_NONE;
  const double highest = operator_spectrum(&system->a, PRECONDITIONER_NONE).highest;
  Solve solve = {.x = examiner->correction,
                 .b = first->b,
                 .unit = first->unit,
                 .stop = {STOP_RELATIVE, reduction / (tests_rz ? sqrt(highest) : 1), false}};
  field_copy(&system->a.grid, DOUBLES, solve.b, 1, system->work[0]);
  field_clear(&system->a.grid, DOUBLES, solve.x);
  const Spectrum spectrum = system->spectrum;
  context->is_muted = true;
  bool is_finite = system_solve(system, &solve) != BROKEN_DOWN && isfinite(solve_residual(&solve));
  context->is_muted = false;
  system->spectrum = spectrum;
  if (is_finite)
    return examiner_largest(examiner, solve.x) +
           fmin(bound_by_capacity(examiner, 0), estimate_by_sides(examiner));
  system_clear_work(system);
  return HUGE_VAL;
}

Examination examine(Examiner *examiner, const Solve *solve, double harmless_share) {
  const Operator *a = &examiner->system->a;
  Examination found = {.residual_norm = sqrt(solve_residual(solve))};
  found.largest_x = examiner_largest(examiner, solve->x);
  found.bound = bound_by_capacity(examiner, 0);
  found.in_doubt = fmin(found.bound, estimate_by_sides(examiner));
  const double harmless = harmless_share * found.largest_x;
  if (found.in_doubt > harmless && isfinite(found.residual_norm) &&
      (is_held_by_sides(a) ||
       bound_by_capacity(examiner, ROUNDING_OF_X * found.largest_x) < found.bound / 2) &&
      has_correction_field(examiner))
    found.in_doubt =
        fmin(found.in_doubt, bound_by_solving(examiner, solve, harmless / found.in_doubt / 10));
  if (a->least_capacity == 0)
    found.bound = found.in_doubt;
  return found;
}
