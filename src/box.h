/* Arithmetic on boxes of cells. */
#ifndef TEALEAF_SRC_BOX_H
#define TEALEAF_SRC_BOX_H

#include <stdbool.h>
#include <stdint.h>

#include "src/box_type.h"

static inline int min_int(int a, int b) { return a < b ? a : b; }
static inline int max_int(int a, int b) { return a > b ? a : b; }
static inline int divide_up(int a, int b) { return (int)(((int64_t)a + b - 1) / b); }

/* To a multiple of a power of two, for either sign. */
static inline int round_down(int value, int multiple) { return value & -multiple; }
static inline int round_up(int value, int multiple) { return (value + multiple - 1) & -multiple; }

static inline int box_width(Box box) { return box.x1 - box.x0; }
static inline int box_height(Box box) { return box.y1 - box.y0; }
static inline bool box_is_empty(Box box) { return box.x1 <= box.x0 || box.y1 <= box.y0; }

static inline int64_t box_cells(Box box) {
  return box_is_empty(box) ? 0 : (int64_t)box_width(box) * box_height(box);
}

static inline Box box_overlap(Box a, Box b) {
  Box both = {max_int(a.x0, b.x0), max_int(a.y0, b.y0), min_int(a.x1, b.x1), min_int(a.y1, b.y1)};
  return both;
}

/* An empty box stays empty. */
static inline Box box_grown(Box box, int margin) {
  Box grown = {box.x0 - margin, box.y0 - margin, box.x1 + margin, box.y1 + margin};
  return box_is_empty(box) ? box : grown;
}

/* The box's counterpart where cells merge in groups of 2^x_shift by 2^y_shift. A merged cell
 * belongs to the box that holds its first part. */
static inline Box box_coarsened(Box box, int x_shift, int y_shift) {
  Box coarse = {divide_up(box.x0, 1 << x_shift), divide_up(box.y0, 1 << y_shift),
                divide_up(box.x1, 1 << x_shift), divide_up(box.y1, 1 << y_shift)};
  return coarse;
}

#endif
