/* Kernels that know nothing of A. Those with two precisions are in fields.inc. */
#ifndef TEALEAF_SRC_KERNELS_FIELDS_H
#define TEALEAF_SRC_KERNELS_FIELDS_H

#include "src/kernels/arguments.h"

/* Of a list of cells, each with one or two fields. In a message, a cell's lie side by side. */
typedef struct {
  Index cells;
  int fields;
} Packing;

/* An integer as large as a REAL, in which any bits travel unchanged. */
#define BITS_OF(REAL) BITS_OF_##REAL
#define BITS_OF_float int
#define BITS_OF_double Index
#define BITS_OF_void void

/* Sum: x.y. */
#define dot_product_TAKES(A, REAL) A(in, double, x) A(in, double, y)
KERNEL(dot_product, Cell cell) { return sums_of(x[cell.at] * y[cell.at], 0, 0); }

#define rescale_TAKES(A, REAL) A(out, double, v) A(value, double, factor) A(value, double, shift)
KERNEL(rescale, Cell cell) {
  v[cell.at] = factor * v[cell.at] + shift;
  return no_sums();
}

/* Copies a field whose halo has another depth. */
#define reframe_TAKES(A, REAL) A(in, double, from) A(value, Frame, from_frame) A(out, double, to)
KERNEL(reframe, Cell cell) {
  to[cell.at] = from[index_in(from_frame, cell.i, cell.j, cell.k)];
  return no_sums();
}

#define list_cells_TAKES(A, REAL) A(out, Index, cells) A(value, Frame, list)
KERNEL(list_cells, Cell cell) {
  cells[index_in(list, cell.i, cell.j, cell.k)] = cell.at;
  return no_sums();
}

/* Visits one cell, to finish sums that a transport has left on the device. */
#define take_sums_TAKES(A, REAL) A(in, double, totals)
KERNEL(take_sums, Cell cell MAYBE_UNUSED) {
#define TOTAL(n) totals[n],
  const Sums sums = {{EACH_SUM(9, TOTAL)}};
#undef TOTAL
  return sums;
}

#endif
