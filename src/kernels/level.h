/* The cells of a multigrid level, for the kernels in coarsen.inc and cycle.inc. */
#ifndef TEALEAF_SRC_KERNELS_LEVEL_H
#define TEALEAF_SRC_KERNELS_LEVEL_H

#include "src/kernels/operator.h"

/* A cycle smooths red, black, red, black on its way down, and the reverse on its way up. */
enum { RED, BLACK, HALF_SWEEPS = 4 };

/* The second half sweep down is over-relaxed, as is its mirror image on the way up. */
enum { OVER_RELAXED_DOWN = 1, OVER_RELAXED_UP = HALF_SWEEPS - 1 - OVER_RELAXED_DOWN };

/* The width of a level's cells along an axis, in finest cells. The last may be narrower. */
typedef struct {
  int usual, last, last_cell;
} Span;

typedef struct {
  Span along[AXES];
} Spans;

/* How a level's cells merge into the next one's. */
typedef struct {
  Triple shift; /* 1 along an axis where they do */
  float weight; /* of the coarse level's correction */
  Frame frame;  /* of the coarse fields */
  Box box;      /* the coarse cells that a restriction fills */
} Coarsening;

/* Maps a field between two lengths of period, along each axis where `to` is not 0. A `from` of 0
 * means that the source has a single cell along that axis. */
typedef struct {
  Triple from, to;
} Periods;

/* Where an axis wraps: factors for the faces before and after its last cell. */
typedef struct {
  Index stride;
  double before, after;
  int axis, period, padding;
} PeriodicFaces;

/* A level's coefficients are A's divided by `unit`, which keeps them in single precision's range.
 */
#define LEVEL_TAKES(A, REAL)                                                                       \
  A(in, REAL, kx)                                                                                  \
  A(in, REAL, ky)                                                                                  \
  A(in, REAL, kz)                                                                                  \
  A(in, REAL, mass)                                                                                \
  A(in, REAL, rhs) A(value, Spans, spans) A(value, double, unit) A(value, float, relaxation)

/* These three exist only as tuned kernels. cycle_down: four half sweeps from zero, then
 * restriction. `smoothed` is for cycle_up alone, which needs only the red cells. */
#define cycle_down_TAKES(A, REAL)                                                                  \
  LEVEL_TAKES(A, REAL)                                                                             \
  A(out, REAL, smoothed) A(out, REAL, coarse_rhs) A(value, Coarsening, coarse)
/* Prolongation, then four half sweeps. cycle_top is for the finest level, and does cycle_sums too.
 */
#define cycle_up_TAKES(A, REAL) LEVEL_TAKES(A, REAL) prolong_TAKES(A, REAL)
#define cycle_top_TAKES cycle_up_TAKES

/* The index of the first fine cell of a coarse one, in one of its rows and layers. */
CELL_FUNCTION Index first_part(Cell cell, Coarsening coarse, int row, int layer) {
  return index_in(cell.frame, cell.i * (1 + coarse.shift.along[X]),
                  cell.j * (1 + coarse.shift.along[Y]) + row,
                  cell.k * (1 + coarse.shift.along[Z]) + layer);
}

CELL_FUNCTION int colour_of(int i, int j) { return (i + j) & 1; }

/* How many whole periods lie between cell 0 and this one, rounded down. */
CELL_FUNCTION int laps_to(int cell, int period) {
  return period == 0 ? 0 : (cell < 0 ? cell - period + 1 : cell) / period;
}

/* The last of a period's cells, or one of its images. */
CELL_FUNCTION bool ends_period(int cell, int period) {
  return period > 0 && (cell + 1) % period == 0;
}

/* The index under the `from` period of a cell that is numbered under the `to` period. */
CELL_FUNCTION int rewrapped(Periods periods, int axis, int cell) {
  const int to = periods.to.along[axis];
  return cell + (periods.from.along[axis] - to) * laps_to(cell, to);
}

CELL_FUNCTION bool is_padding(Periods periods, int axis, int cell) {
  const int from = periods.from.along[axis], to = periods.to.along[axis];
  return from > 0 && from < to && ends_period(cell, to);
}

CELL_FUNCTION int span_at(Span span, int cell) {
  return cell == span.last_cell ? span.last : span.usual;
}

#endif
