#include "solvers/lanczos.h"

#include <float.h>
#include <math.h>

#include "src/base/list.h"

void lanczos_add(Context *context, Lanczos *lanczos, double alpha, double beta) {
  double carried = lanczos->count > 0 ? beta / lanczos->last_alpha : 0;
  struct LanczosRow row = {1 / alpha + carried,
                           lanczos->count > 0 ? carried / lanczos->last_alpha : 0};
  LIST_APPEND(context, lanczos->rows, lanczos->count, row);
  lanczos->last_alpha = alpha;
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

void lanczos_destroy(Lanczos *lanczos) { release(lanczos->rows); }
