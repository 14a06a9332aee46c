/* Arithmetic on boxes of cells. */
#ifndef TEALEAF_SRC_BASE_BOX_H
#define TEALEAF_SRC_BASE_BOX_H

#include <stdbool.h>
#include <stdint.h>

#include "src/base/box_type.h"

static inline int min_int(int a, int b) { return a < b ? a : b; }
static inline int max_int(int a, int b) { return a > b ? a : b; }
static inline int divide_up(int a, int b) { return (int)(((int64_t)a + b - 1) / b); }

/* To a multiple of a power of two, for either sign. */
static inline int round_down(int value, int multiple) { return value & -multiple; }
static inline int round_up(int value, int multiple) { return (value + multiple - 1) & -multiple; }

static inline Box rectangle(int x0, int y0, int x1, int y1) {
  Box box = {{x0, y0, 0}, {x1, y1, 1}};
  return box;
}

static inline int box_side(Box box, int axis) { return box.hi[axis] - box.lo[axis]; }
static inline int box_width(Box box) { return box_side(box, X); }
static inline int box_height(Box box) { return box_side(box, Y); }

static inline bool box_is_empty(Box box) {
  return box_side(box, X) <= 0 || box_side(box, Y) <= 0 || box_side(box, Z) <= 0;
}

static inline int64_t box_cells(Box box) {
  return box_is_empty(box) ? 0 : (int64_t)box_side(box, X) * box_side(box, Y) * box_side(box, Z);
}

static inline bool box_holds(Box box, int i, int j, int k) {
  return i >= box.lo[X] && i < box.hi[X] && j >= box.lo[Y] && j < box.hi[Y] && k >= box.lo[Z] &&
         k < box.hi[Z];
}

static inline Box box_overlap(Box a, Box b) {
  for (int axis = 0; axis < AXES; axis++) {
    a.lo[axis] = max_int(a.lo[axis], b.lo[axis]);
    a.hi[axis] = min_int(a.hi[axis], b.hi[axis]);
  }
  return a;
}

/* Along the first `axes`. An empty box stays empty. */
static inline Box box_grown_along(Box box, int axes, int margin) {
  if (box_is_empty(box))
    return box;
  for (int axis = 0; axis < axes; axis++) {
    box.lo[axis] -= margin;
    box.hi[axis] += margin;
  }
  return box;
}

static inline Box box_grown(Box box, int margin) { return box_grown_along(box, AXES, margin); }

/* Side 2 * axis is the lower one along that axis, and the next is the upper. */
enum { SIDES = 2 * AXES };

/* The cells of a box that lie outside `inner` form this many slabs, of which any may be empty. */
enum { SLABS = 2 * AXES };

static inline Box slab_around(Box box, Box inner, int number) {
  const int across = number / 2;
  for (int axis = across + 1; axis < AXES; axis++) {
    box.lo[axis] = max_int(box.lo[axis], inner.lo[axis]);
    box.hi[axis] = min_int(box.hi[axis], inner.hi[axis]);
  }
  if (number % 2 == 0)
    box.hi[across] = min_int(box.hi[across], inner.lo[across]);
  else
    box.lo[across] = max_int(box.lo[across], inner.hi[across]);
  return box;
}

/* A mesh, and as many of its images along the axes that wrap as any halo can reach. */
static inline Box box_with_images(Box mesh, Triple wraps) {
  enum { DEEPEST_HALO = 1 << 16 };
  for (int axis = 0; axis < AXES; axis++) {
    mesh.lo[axis] -= wraps.along[axis] ? DEEPEST_HALO : 0;
    mesh.hi[axis] += wraps.along[axis] ? DEEPEST_HALO : 0;
  }
  return mesh;
}

/* The box's counterpart where cells merge in groups of 2^shift. A merged cell belongs to the box
 * that holds its first part. */
static inline Box box_coarsened(Box box, Triple shift) {
  for (int axis = 0; axis < AXES; axis++) {
    box.lo[axis] = -(-box.lo[axis] >> shift.along[axis]);
    box.hi[axis] = -(-box.hi[axis] >> shift.along[axis]);
  }
  return box;
}

/* These exchange x with the axis `swap`, so that doing it twice changes nothing. */
static inline int axis_swapped(int axis, int swap) {
  return axis == X ? swap : axis == swap ? X : axis;
}

static inline int side_swapped(int side, int swap) {
  return 2 * axis_swapped(side / 2, swap) + side % 2;
}

static inline Triple triple_swapped(Triple triple, int swap) {
  Triple swapped;
  for (int axis = 0; axis < AXES; axis++)
    swapped.along[axis] = triple.along[axis_swapped(axis, swap)];
  return swapped;
}

static inline Box box_swapped(Box box, int swap) {
  Box swapped;
  for (int axis = 0; axis < AXES; axis++) {
    swapped.lo[axis] = box.lo[axis_swapped(axis, swap)];
    swapped.hi[axis] = box.hi[axis_swapped(axis, swap)];
  }
  return swapped;
}

/* For an array that holds just this box. */
static inline Frame frame_of(Box box) {
  Frame frame = {0, box_width(box), (Index)box_width(box) * box_height(box)};
  frame.origin = -index_in(frame, box.lo[X], box.lo[Y], box.lo[Z]);
  return frame;
}

#endif
