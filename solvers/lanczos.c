#include "solvers/lanczos.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "src/error.h"

void lanczos_add(Lanczos *lanczos, double alpha, double beta) {
  struct LanczosRow *rows = reallocarray(lanczos->rows, (size_t)lanczos->count + 1, sizeof *rows);
  if (!rows)
    fail(STATUS_RUN_FAILED, "out of host memory");
  double carried = lanczos->count > 0 ? beta / lanczos->last_alpha : 0;
  rows[lanczos->count].diagonal = 1 / alpha + carried;
  rows[lanczos->count].coupling_squared = lanczos->count > 0 ? carried / lanczos->last_alpha : 0;
  *lanczos = (Lanczos){rows, lanczos->count + 1, alpha};
}

/* Sturm's count: one negative pivot for each. */
static int eigenvalues_below(const Lanczos *lanczos, double value) {
  int below = 0;
  double pivot = 1;
  for (int n = 0; n < lanczos->count; n++) {
    pivot = lanczos->rows[n].diagonal - value - lanczos->rows[n].coupling_squared / pivot;
    pivot = pivot == 0 ? -DBL_MIN : pivot;
    below += pivot < 0;
  }
  return below;
}

/* The matrix is positive definite, so its trace lies above every eigenvalue. */
static double eigenvalue_number(const Lanczos *lanczos, int number) {
  enum { BISECTIONS = 128 };
  double low = 0, high = 0;
  for (int n = 0; n < lanczos->count; n++)
    high += lanczos->rows[n].diagonal;
  for (int n = 0; n < BISECTIONS && high - low > 1e-12 * high; n++) {
    double middle = (low + high) / 2;
    if (eigenvalues_below(lanczos, middle) > number)
      high = middle;
    else
      low = middle;
  }
  return high;
}

Spectrum lanczos_extremes(const Lanczos *lanczos) {
  return (Spectrum){eigenvalue_number(lanczos, 0), eigenvalue_number(lanczos, lanczos->count - 1)};
}

void lanczos_destroy(Lanczos *lanczos) { free(lanczos->rows); }
