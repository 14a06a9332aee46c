/* A rectangle of cells: columns x0 <= i < x1 and rows y0 <= j < y1, numbered on the whole mesh.
 * It stands apart from box.h because kernels, which include no system header, use it too. */
#ifndef TEALEAF_SRC_BOX_TYPE_H
#define TEALEAF_SRC_BOX_TYPE_H

typedef struct {
  int x0, y0, x1, y1;
} Box;

#endif
