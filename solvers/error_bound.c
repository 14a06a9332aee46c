#include "solvers/error_bound.h"

#include "comms/world.h"
#include "src/kernels/checks.h"
#include "src/memory.h"

/* After thousands of updates, u is good to this share of its largest value, at worst. */
static const double ROUNDING_OF_U = 1e-12;

/* n steps move the implied solution by less than n^2 times the rounding of u. */
enum { FIRST_SMOOTHING_STEPS = 4, MOST_SMOOTHING_STEPS = 512 };

/* Twice the steps leave about an eighth of the noise, and so much of anything else. */
static const double STALLED = 0.8;

Examiner examiner_create(System *system) {
  Box tile = system->grid.tile;
  Box columns = {tile.x0, 0, tile.x1, divide_up(box_height(tile), COLUMN_ROWS)};
  return (Examiner){system, columns, memory_on_device(box_cells(columns) * sizeof(double)),
                    memory_on_host(box_cells(columns), sizeof(double))};
}

static double largest_by(const Examiner *examiner, KernelId kernel, Buffer field, double ignored) {
  const System *system = examiner->system;
  Box columns = examiner->columns;
  Launch launch = LAUNCH_ON(&system->grid, kernel, system->c, field, examiner->maxima);
  launch.parameters.coarse_box = system->grid.tile;
  launch.parameters.coarse_frame = (Frame){-columns.x0, box_width(columns)};
  launch.parameters.a[0] = ignored;
  launch_over(launch, columns);

  double most = 0, *maxima = examiner->maxima_on_host;
  device_model()->download(maxima, examiner->maxima, 0, box_cells(columns) * sizeof *maxima);
  for (int64_t n = 0; n < box_cells(columns); n++)
    most = maxima[n] > most ? maxima[n] : most;
  world_max(&most, 1);
  return most;
}

/* Step k, from 1, of Brakhage's nu-method with nu = 2, for eigenvalues up to 2. Of all short
 * recurrences, it is about the quickest to remove A times noise. */
static void smooth(const System *system, Buffer z, Buffer other_z, double k) {
  Launch launch = LAUNCH_ON(&system->grid, KERNEL_smooth_residual, system->c, z, other_z);
  launch.parameters.a[0] = 2 * (2 * k + 3) * (k + 1) / ((k + 3) * (2 * k + 7));
  launch.parameters.b[0] =
      (k - 1) * (2 * k - 3) * (2 * k + 3) / ((k + 3) * (2 * k + 7) * (2 * k + 1));
  launch_overlapped(&system->grid, system->halo, (Cargo){DOUBLES, z, NULL}, 1, launch,
                    NO_GLOBAL_SUM);
}

/* The rounding of u, times large faces, is a rough residual that can hide a true error beneath it.
 * Smoothing removes the first and leaves the second. Returns the largest residual that is left. */
static double beneath_rounding(const Examiner *examiner, double enough) {
  const System *system = examiner->system;
  Buffer z[] = {system->work[0], system->u0};
  double largest = HUGE_VAL;
  for (int done = 0, end = FIRST_SMOOTHING_STEPS; end <= MOST_SMOOTHING_STEPS; end *= 2) {
    for (; done < end; done++)
      smooth(system, z[done & 1], z[~done & 1], done + 1);
    double before = largest;
    largest = largest_by(examiner, KERNEL_largest_residual, z[0], 0);
    if (largest <= enough || largest > STALLED * before)
      break;
  }
  return largest;
}

Examination examine_step(const Examiner *examiner, double harmless_share) {
  System *system = examiner->system;
  Buffer r = system->work[0];
  Examination found = {.residual_norm = sqrt(system_residual(system))};
  if (!isfinite(found.residual_norm))
    fail(STATUS_RUN_FAILED, "the solver broke down: its temperatures are no longer finite");
  found.largest_u = largest_by(examiner, KERNEL_largest, system->u, 0);
  found.in_doubt = found.largest_residual = largest_by(examiner, KERNEL_largest, r, 0);
  double harmless = harmless_share * found.largest_u;
  if (found.largest_residual <= harmless)
    return found;

  device_launch(LAUNCH_ON(&system->grid, KERNEL_jac_diag, system->c, r));
  double unexplained =
      largest_by(examiner, KERNEL_largest_residual, r, ROUNDING_OF_U * found.largest_u);
  if (unexplained < found.largest_residual / 2) {
    double left = beneath_rounding(examiner, fmax(harmless, unexplained));
    found.in_doubt = fmin(found.largest_residual, fmax(unexplained, left));
  }
  return found;
}
