/* The cells lo[axis] <= n < hi[axis], numbered on the whole mesh. In 2D, Z has the one cell 0.
 * It stands apart from box.h because kernels, which include no system header, use it too. */
#ifndef TEALEAF_SRC_BASE_BOX_TYPE_H
#define TEALEAF_SRC_BASE_BOX_TYPE_H

#include "src/base/language.h"

enum { X, Y, Z, AXES };

typedef struct {
  int lo[AXES], hi[AXES];
} Box;

/* A number for each axis. */
typedef struct {
  int along[AXES];
} Triple;

/* Cell (i, j, k) of a field is its element origin + k * plane + j * pitch + i. */
typedef struct {
  Index origin, pitch, plane;
} Frame;

CELL_FUNCTION Index index_in(Frame frame, int i, int j, int k) {
  return frame.origin + k * frame.plane + j * frame.pitch + i;
}

CELL_FUNCTION bool plane_holds(Box box, int i, int j) {
  return (i >= box.lo[X]) & (i < box.hi[X]) & (j >= box.lo[Y]) & (j < box.hi[Y]);
}

CELL_FUNCTION bool layer_is_in(Box box, int k) { return (k >= box.lo[Z]) & (k < box.hi[Z]); }

CELL_FUNCTION Index stride_along(Frame frame, int axis) {
  return axis == X ? 1 : axis == Y ? frame.pitch : frame.plane;
}

#endif
