#include "drivers/pattern.h"

#include <math.h>
#include <string.h>

#include "src/base/box.h"
#include "src/base/memory.h"
#include "src/kernels/media.h"

enum { COLUMNS = PATTERN_COLUMNS, ROWS = PATTERN_ROWS, CELLS = PATTERN_CELLS };

/* The answer's residual, as a share of the first. */
static const double EPS = 1e-14;

/* Squares have conductivities from 1 to 100, and a quarter of them have each extreme. The top of
 * A's spectrum is then crowded, so CG does not amplify rounding errors in its first iterations, as
 * it does if a few cells conduct best. The slope gives the residual long waves as well as short. */
static void draw_cells(Pattern *pattern) {
  enum { SQUARE = 15 };
  for (int n = 0; n < CELLS; n++) {
    const int i = n % COLUMNS, j = n / COLUMNS;
    const double decades = 4 * random_uniform(1, i / SQUARE, j / SQUARE, 0) - 1;
    pattern->conductivity[n] = pow(10, fmin(fmax(decades, 0), 2));
    pattern->temperature[n] =
        1 + 0.1 * random_uniform(2, i, j, 0) + 2.0 * i / COLUMNS + 1.0 * j / ROWS;
  }
}

static double inflow(const double *c, const double *v, int cell, int neighbour) {
  return PATTERN_TIMESTEP / 2.0 * (c[cell] + c[neighbour]) * (v[neighbour] - v[cell]);
}

/* w = A v. Returns v.w. */
static double apply(const double *c, const double *v, double *w) {
  double vw = 0;
  for (int j = 0, n = 0; j < ROWS; j++)
    for (int i = 0; i < COLUMNS; i++, n++) {
      w[n] = v[n] - inflow(c, v, n, i > 0 ? n - 1 : n) -
             inflow(c, v, n, i < COLUMNS - 1 ? n + 1 : n) -
             inflow(c, v, n, j > 0 ? n - COLUMNS : n) -
             inflow(c, v, n, j < ROWS - 1 ? n + COLUMNS : n);
      vw += v[n] * w[n];
    }
  return vw;
}

/* The original CG. It shares no code with the solvers that it checks, which may have been tuned. */
static void solve(Context *context, Pattern *pattern) {
  const double *c = pattern->conductivity, *b = pattern->temperature;
  double *u = memcpy(pattern->answer, b, sizeof pattern->answer);
  double *r = allocate(context, (size_t)3 * CELLS, sizeof *r), *p = r + CELLS, *w = p + CELLS;
  double rr = 0;
  apply(c, u, w);
  for (int n = 0; n < CELLS; n++) {
    p[n] = r[n] = b[n] - w[n];
    rr += r[n] * r[n];
  }
  const double target = EPS * EPS * rr;
  for (int iteration = 1; rr > target; iteration++) {
    const double alpha = rr / apply(c, p, w), previous_rr = rr;
    rr = 0;
    for (int n = 0; n < CELLS; n++) {
      u[n] += alpha * p[n];
      r[n] -= alpha * w[n];
      rr += r[n] * r[n];
    }
    for (int n = 0; n < CELLS; n++)
      p[n] = r[n] + rr / previous_rr * p[n];
    if (iteration == PATTERN_ITERATIONS)
      memcpy(pattern->iterate, u, sizeof pattern->iterate);
  }
  release(r);
}

Pattern *pattern_create(Context *context) {
  Pattern *pattern = allocate(context, 1, sizeof *pattern);
  draw_cells(pattern);
  solve(context, pattern);
  return pattern;
}

/* A row repeats after two patterns, so the rest of it is copied. */
void pattern_give(void *self, TealeafBox box, double *const *fields) {
  const Pattern *pattern = self;
  const int width = box.hi[X] - box.lo[X], period = min_int(width, 2 * COLUMNS);
  double *row = fields[TEALEAF_DENSITY];
  for (int j = box.lo[Y]; j < box.hi[Y]; j++, row += width) {
    for (int i = 0; i < period; i++)
      row[i] = pattern->conductivity[place_in_pattern(box.lo[X] + i, j)];
    for (int i = period; i < width; i += period)
      memcpy(row + i, row, min_int(period, width - i) * sizeof *row);
  }
}
