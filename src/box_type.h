/* The cells lo[axis] <= n < hi[axis], numbered on the whole mesh. In 2D, Z has the one cell 0.
 * It stands apart from box.h because kernels, which include no system header, use it too. */
#ifndef TEALEAF_SRC_BOX_TYPE_H
#define TEALEAF_SRC_BOX_TYPE_H

enum { X, Y, Z, AXES };

typedef struct {
  int lo[AXES], hi[AXES];
} Box;

/* A number for each axis. */
typedef struct {
  int along[AXES];
} Triple;

#endif
