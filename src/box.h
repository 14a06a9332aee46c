/* A rectangle of cells: columns x0 <= i < x1 and rows y0 <= j < y1, numbered on the whole mesh. */
#ifndef TEALEAF_SRC_BOX_H
#define TEALEAF_SRC_BOX_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  int x0, y0, x1, y1;
} Box;

static inline int min_int(int a, int b) { return a < b ? a : b; }
static inline int max_int(int a, int b) { return a > b ? a : b; }
static inline int divide_up(int a, int b) { return (int)(((int64_t)a + b - 1) / b); }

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

#endif
