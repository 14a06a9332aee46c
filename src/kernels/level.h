/* The cells of a multigrid level, and the arguments of the kernels in coarsen.inc and cycle.inc. */
#ifndef TEALEAF_SRC_KERNELS_LEVEL_H
#define TEALEAF_SRC_KERNELS_LEVEL_H

#include "src/kernels/operator.h"

/* A cycle smooths red, black, red, black on its way down, and the reverse on its way up. */
enum { RED, BLACK, HALF_SWEEPS = 4 };

/* How many cells of the finest mesh lie along one side of a level's cell. */
typedef struct {
  int usual, last, last_cell;
} Span;

typedef struct {
  Span along[AXES];
} Spans;

/* How a level's cells merge into the next one's. */
typedef struct {
  Triple shift; /* 1 along an axis where they do */
  Frame frame;  /* of the coarse fields */
  Box box;      /* the coarse cells that a restriction fills */
} Coarsening;

/* From one period to another, along each axis where `to` is not 0. A `from` of 0 is a single cell.
 */
typedef struct {
  Triple from, to;
} Periods;

/* Where an axis wraps: factors for the faces before and after its last cell. */
typedef struct {
  Index stride;
  double before, after;
  int axis, period, phantoms;
} Seam;

/* clang-format off */
/* A level's coefficients are A's divided by `unit`, which keeps them in single precision's range. */
#define LEVEL_TAKES(A, REAL) A(in, REAL, kx) A(in, REAL, ky) A(in, REAL, kz) A(in, REAL, mass) \
  A(in, REAL, rhs) A(value, Spans, spans) A(value, double, unit)

#define FINEST_FACES_TAKES(A, REAL) OPERATOR_TAKES(A) \
  A(out, REAL, level_kx) A(out, REAL, level_ky) A(out, REAL, level_kz) A(value, double, factor)
#define COARSEN_TAKES(A, REAL) A(in, REAL, fine) A(in, REAL, faces) A(out, REAL, merged) \
  A(value, Coarsening, coarse) A(value, int, axis) A(value, Index, stride)
#define GATHER_MASS_TAKES(A, REAL) \
  A(out, REAL, mass) A(out, REAL, x_leak) A(out, REAL, y_leak) A(out, REAL, z_leak)
#define SEAM_TAKES(A, REAL) A(out, REAL, faces) A(value, Seam, seam)
#define REWRAP_TAKES(A, REAL) A(in, REAL, from) A(out, REAL, to) A(value, Periods, periods)
#define SMOOTH_TAKES(A, REAL) LEVEL_TAKES(A, REAL) A(out, REAL, z) A(value, int, colour)
#define RESTRICT_TAKES(A, REAL) LEVEL_TAKES(A, REAL) \
  A(in, REAL, z) A(out, REAL, coarse_rhs) A(value, Coarsening, coarse)
#define PROLONG_TAKES(A, REAL) \
  A(in, REAL, smoothed) A(in, REAL, coarse_z) A(out, REAL, z) A(value, Coarsening, coarse)
#define CYCLE_SUMS_TAKES(A, REAL) LEVEL_TAKES(A, REAL) A(in, REAL, z)
#define FINEST_SUMS_TAKES(A, REAL) OPERATOR_TAKES(A) A(in, REAL, rhs) A(in, REAL, z)

/* Fused: four half sweeps from zero, then restriction. Only the red cells need be stored. */
#define CYCLE_DOWN_TAKES(A, REAL) LEVEL_TAKES(A, REAL) \
  A(out, REAL, smoothed) A(out, REAL, coarse_rhs) A(value, Coarsening, coarse)
/* Fused: prolongation, then four half sweeps, and on the finest level cycle_sums. */
#define CYCLE_UP_TAKES(A, REAL) LEVEL_TAKES(A, REAL) PROLONG_TAKES(A, REAL)
/* clang-format on */

CELL_FUNCTION int colour_of(int i, int j) { return (i + j) & 1; }

/* How many whole periods lie between cell 0 and this one, rounded down. */
CELL_FUNCTION int laps_to(int cell, int period) {
  return period == 0 ? 0 : (cell < 0 ? cell - period + 1 : cell) / period;
}

/* The last of a period's cells, or one of its images. */
CELL_FUNCTION bool ends_period(int cell, int period) {
  return period > 0 && (cell + 1) % period == 0;
}

/* Where a cell of the `to` period lies in the `from` one. */
CELL_FUNCTION int rewrapped(Periods periods, int axis, int cell) {
  const int to = periods.to.along[axis];
  return cell + (periods.from.along[axis] - to) * laps_to(cell, to);
}

CELL_FUNCTION bool is_phantom(Periods periods, int axis, int cell) {
  const int from = periods.from.along[axis], to = periods.to.along[axis];
  return from > 0 && from < to && ends_period(cell, to);
}

CELL_FUNCTION int span_at(Span span, int cell) {
  return cell == span.last_cell ? span.last : span.usual;
}

#endif
