/* What every kernel is given, and what it returns. */
#ifndef TEALEAF_SRC_KERNELS_ARGUMENTS_H
#define TEALEAF_SRC_KERNELS_ARGUMENTS_H

#include "src/box_type.h"
#include "src/kernels/language.h"

enum { MOST_FIELDS = 7, MOST_SUMS = 3, MOST_FUSED_STEPS = 6 };

/* Cell (i, j) of a field is its element origin + j * pitch + i. */
typedef struct {
  Index origin, pitch;
} Frame;

/* How many cells of the finest mesh lie along one side of a multigrid cell. */
typedef struct {
  int usual, last, last_cell;
} Span;

/* Known on the host, and passed by value. */
typedef struct {
  Frame frame, coarse_frame;
  double kx, ky; /* dt / 2h^2 */
  double a[MOST_FUSED_STEPS], b[MOST_FUSED_STEPS];
  Index count;
  Box box;        /* the cells to visit; never empty */
  Box extent;     /* the cells that the fields hold */
  Box coarse_box; /* the cells that a fused restriction fills */
  Span x_span, y_span;
  int x_shift, y_shift; /* 1 where the next level merges cells */
  int steps, colour;
  int di, dj;
  int finish; /* FINISH_ flags, for a kernel that has sums */
} Parameters;

typedef struct {
  double of[MOST_SUMS];
} Sums;

typedef enum { RUNNING, CONVERGED, AT_LIMIT, BROKEN_DOWN } Progress;

/* Known on the device. Unless `progress` is RUNNING, a launch must do nothing. */
typedef struct {
  Sums sums; /* of the last kernel that had any */
  double alpha, previous_alpha, older_alpha, beta, previous_beta, rz, curvature;
  double measure, target; /* the step has converged once measure < target */
  double scale;           /* of the residual that multigrid is given */
  int iterations, limit;
  int progress;
} Scalars;

/* The first arguments of every kernel. Both structures are the caller's private copies. */
#define CELL_ARGUMENTS const Parameters *p, const Scalars *s, int i, int j
#define CELL p, s, i, j

CELL_FUNCTION Index index_in(Frame frame, int i, int j) {
  return frame.origin + j * frame.pitch + i;
}

/* Taking `s` keeps kernels that read no scalar free of warnings. */
CELL_FUNCTION Index cell_index(CELL_ARGUMENTS) {
  (void)s;
  return index_in(p->frame, i, j);
}

CELL_FUNCTION Sums sums_of(double first, double second, double third) {
  Sums sums = {{first, second, third}};
  return sums;
}

CELL_FUNCTION Sums no_sums(void) { return sums_of(0, 0, 0); }

CELL_FUNCTION Sums sums_added(Sums a, Sums b) {
  return sums_of(a.of[0] + b.of[0], a.of[1] + b.of[1], a.of[2] + b.of[2]);
}

#endif
