/* --matrix: A and a right-hand side, as two Matrix Market files that do not depend on the ranks. */
#ifndef TEALEAF_IO_FIELDS_MATRIX_MARKET_H
#define TEALEAF_IO_FIELDS_MATRIX_MARKET_H

#include "io/fields/shape.h"
#include "src/base/context.h"

/* read() fills arrays for a box within the tile, as tealeaf_matrix() does, and b. */
typedef struct {
  Triple shape;
  Box tile;
  int row_length;
  void (*read)(void *self, Box box, int64_t *columns, double *values, double *b);
  void *self;
} LinearSystem;

/* Where b goes: A.mtx has A_b.mtx, as in the SuiteSparse collection. */
char *matrix_market_companion(Context *context, const char *path);

/* Collective. */
void matrix_market_write(Context *context, const char *path, LinearSystem system);

#endif
