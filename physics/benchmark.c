#include "physics/benchmark.h"

#include "comms/ranks.h"
#include "solvers/system.h"
#include "src/base/bands.h"
#include "src/base/memory.h"
#include "src/base/regions.h"
#include "src/device/arrays.h"
#include "src/device/extremes.h"
#include "src/device/timing.h"

typedef struct {
  const Grid *grid;
  Extremes extremes;
  const double *answer; /* the pattern's, on the device */
  double scale;         /* its largest magnitude */
  double tolerance;
} Checker;

static Checker checker_create(const Grid *grid, const TealeafPhase *phase) {
  Checker checker = {grid, extremes_create(grid),
                     device_copy_of(grid->context, phase->answer, PATTERN_CELLS * sizeof(double)),
                     .tolerance = phase->tolerance};
  for (int n = 0; n < PATTERN_CELLS; n++)
    checker.scale = fmax(checker.scale, fabs(phase->answer[n]));
  return checker;
}

/* Turns x into its error, and returns the largest on any rank. A NaN counts as infinite. */
static double largest_error(const Checker *checker, double *x) {
  const Grid *grid = checker->grid;
  device_launch(grid->context,
                LAUNCH(grid, subtract_pattern, 0, .pattern = checker->answer, .v = x));
  double error = range_magnitude(extremes_of(&checker->extremes, x)) / checker->scale;
  ranks_max(grid->context, &error, 1);
  return error;
}

/* Only when a cell is wrong does the host look at the errors, to say where. */
static void find_wrong_cells(const Checker *checker, const double *errors,
                             TealeafPhaseResult *result) {
  const Grid *grid = checker->grid;
  Context *context = grid->context;
  struct {
    double error;
    int rank;
  } worst = {0, context->ranks.rank};
  double wrong_cells = 0;
  double *values = allocate(context, box_cells(band_of(grid->tile, 0)), sizeof *values);
  for (int number = 0; number < band_count(grid->tile); number++) {
    const Box band = band_of(grid->tile, number);
    field_download(grid, errors, band, values);
    for (int n = 0, cells = (int)box_cells(band); n < cells; n++) {
      const double error = isnan(values[n]) ? HUGE_VAL : fabs(values[n]) / checker->scale;
      wrong_cells += error > checker->tolerance;
      if (error > worst.error) {
        worst.error = error;
        result->worst_cell[X] = band.lo[X] + n % box_width(band);
        result->worst_cell[Y] = band.lo[Y] + n / box_width(band);
      }
    }
  }
  release(values);

  double counts[] = {wrong_cells, wrong_cells > 0};
  ranks_sum(context, counts, 2);
  ranks_reduce(context, &worst, 1, MPI_DOUBLE_INT, MPI_MAXLOC);
  ranks_broadcast(context, result->worst_cell, sizeof result->worst_cell, worst.rank);
  result->wrong_cells = (int64_t)counts[0];
  result->wrong_ranks = (int)counts[1];
  result->worst_rank = worst.rank;
}

/* The ranks start together, and the time is the slowest one's. */
static void time_solve(System *system, Solve solve, TealeafPhaseResult *result) {
  Context *context = system->context;
  device_wait(context);
  ranks_agree(context);
  timing_open(context, true);
  const double began = device_seconds(context);
  const Progress progress = system_solve(system, &solve);
  double seconds = device_seconds(context) - began;
  timing_close(context);
  ranks_max(context, &seconds, 1);
  result->solves += 1;
  result->iterations = solve.result.iterations;
  result->seconds += seconds;
  result->is_cut_short = progress != (solve.stop.is_fixed ? AT_LIMIT : CONVERGED);
}

TealeafPhaseResult benchmark_phase(System *system, double *x, double *b,
                                   const TealeafPhase *phase) {
  Context *context = system->context;
  const Grid *grid = &system->a.grid;
  const SolverSettings *settings = &system->settings;
  const Solve solve = {.x = x,
                       .b = b,
                       .starts_from_b = true,
                       .unit = 1,
                       .stop = {settings->stop, settings->eps, settings->fixed_iterations}};
  const Checker checker = checker_create(grid, phase);
  const double *pattern = device_copy_of(context, phase->b, PATTERN_CELLS * sizeof(double));
  device_launch(context, LAUNCH(grid, mirror_pattern, 0, .pattern = pattern, .v = b));

  TealeafPhaseResult result = {0};
  REGION_BEGINS(context, OUTER_REGION, "%s", phase->name);
  const double began = device_seconds(context);
  do {
    field_copy(grid, DOUBLES, x, 1, b);
    if (settings->solver->traits & HAS_LEVELS)
      system_reset(system); /* so that every solve sets its levels up */
    time_solve(system, solve, &result);
    result.largest_error = fmax(result.largest_error, largest_error(&checker, x));
  } while (result.seconds < phase->seconds && result.largest_error <= phase->tolerance &&
           !result.is_cut_short);
  result.check_seconds = fmax(device_seconds(context) - began - result.seconds, 0);
  ranks_max(context, &result.check_seconds, 1);
  REGION_ENDS(context);

  if (result.largest_error > phase->tolerance)
    find_wrong_cells(&checker, x, &result);
  return result;
}
