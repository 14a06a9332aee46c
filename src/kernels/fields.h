/* Kernels that know nothing of A. Those with two precisions are in fields.inc and packing.inc. */
#ifndef TEALEAF_SRC_KERNELS_FIELDS_H
#define TEALEAF_SRC_KERNELS_FIELDS_H

#include "src/kernels/arguments.h"

/* Of a list of cells, each with one or two fields. In a message, a cell's lie side by side. */
typedef struct {
  Index cells;
  int fields;
} Packing;

/* clang-format off */
#define CLEAR_TAKES(A, REAL) A(out, REAL, v) A(value, float, value)
#define COPY_TAKES(A, REAL) A(in, double, from) A(out, REAL, to) A(value, double, factor)
#define ADD_STEP_TAKES(A, REAL) A(in, REAL, d) A(out, double, x) A(value, double, alpha)
#define PACK_TAKES(A, REAL) A(in, Index, cells) A(in, REAL, field) A(in, REAL, other) \
  A(out, REAL, messages) A(value, Packing, packing)
#define UNPACK_TAKES(A, REAL) A(in, Index, cells) A(out, REAL, field) A(out, REAL, other) \
  A(in, REAL, messages) A(value, Packing, packing)
#define WRAP_TAKES(A, REAL) A(in, Index, from) A(in, Index, to) A(out, REAL, field) \
  A(out, REAL, other) A(value, Packing, packing)
#define LIST_CELLS_TAKES(A, REAL) A(out, Index, cells) A(value, Frame, list)
#define REFRAME_TAKES(A, REAL) A(in, double, from) A(value, Frame, from_frame) A(out, double, to)
#define TAKE_SUMS_TAKES(A, REAL) A(in, double, totals)
#define RESCALE_TAKES(A, REAL) A(out, double, v) A(value, double, factor) A(value, double, shift)
/* clang-format on */

KERNEL(rescale, RESCALE_TAKES) {
  v[HERE] = factor * v[HERE] + shift;
  return no_sums();
}

/* Copies a field whose halo has another depth. */
KERNEL(reframe, REFRAME_TAKES) {
  to[HERE] = from[index_in(from_frame, i, j, k)];
  return no_sums();
}

KERNEL(list_cells, LIST_CELLS_TAKES) {
  cells[index_in(list, i, j, k)] = HERE;
  return no_sums();
}

/* Visits one cell, to finish sums that a transport has left on the device. */
KERNEL(take_sums, TAKE_SUMS_TAKES) {
#define TOTAL(n) totals[n],
  const Sums sums = {{EACH_SUM(9, TOTAL)}};
#undef TOTAL
  return sums;
}

#endif
