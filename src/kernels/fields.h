/* Kernels that know nothing of A. Those with two precisions are in fields.inc. */
#ifndef TEALEAF_SRC_KERNELS_FIELDS_H
#define TEALEAF_SRC_KERNELS_FIELDS_H

#include "src/kernels/arguments.h"

/* Models only add, so a maximum is stored for each short column, and found among those. */
enum { COLUMN_ROWS = 64 };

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

#define fill_TAKES(A, REAL) A(out, double, v) A(value, double, number)
KERNEL(fill, Cell cell) {
  v[cell.at] = number;
  return no_sums();
}

#define multiply_TAKES(A, REAL) A(in, double, by) A(out, double, v)
KERNEL(multiply, Cell cell) {
  v[cell.at] *= by[cell.at];
  return no_sums();
}

#define invert_TAKES(A, REAL) A(out, double, v)
KERNEL(invert, Cell cell) {
  v[cell.at] = 1 / v[cell.at];
  return no_sums();
}

/* Turns a double's bits into an integer that sorts as the double does, and back. Unlike the
 * double's own comparisons, it misses neither a NaN nor a number that a CPU would flush to 0. */
CELL_FUNCTION Index in_order(Index bits) { return bits < 0 ? bits ^ 0x7fffffffffffffffL : bits; }

/* Visits the columns of `cells`: j counts groups of COLUMN_ROWS rows. It stores each column's
 * least double, and after all the `columns`, its greatest. */
#define column_range_TAKES(A, REAL)                                                                \
  A(in, Index, v)                                                                                  \
  A(value, Box, cells) A(out, Index, found) A(value, Frame, found_frame) A(value, Index, columns)
KERNEL(column_range, Cell cell) {
  const int first = cells.lo[Y] + cell.j * COLUMN_ROWS;
  const int rows = cells.hi[Y] - first < COLUMN_ROWS ? cells.hi[Y] - first : COLUMN_ROWS;
  const Index at = index_in(cell.frame, cell.i, first, cell.k);
  Index least = in_order(v[at]), most = least;
  for (int row = 1; row < rows; row++) {
    const Index value = in_order(v[at + row * cell.frame.pitch]);
    least = value < least ? value : least;
    most = value > most ? value : most;
  }
  found[index_in(found_frame, cell.i, cell.j, cell.k)] = in_order(least);
  found[index_in(found_frame, cell.i, cell.j, cell.k) + columns] = in_order(most);
  return no_sums();
}

/* Copies between fields whose halos differ, or of which one is a bare array. `from_step` is its
 * stride along x. */
#define reframe_TAKES(A, REAL)                                                                     \
  A(in, double, from) A(value, Frame, from_frame) A(value, Index, from_step) A(out, double, to)
KERNEL(reframe, Cell cell) {
  to[cell.at] = from[index_in(from_frame, 0, cell.j, cell.k) + cell.i * from_step];
  return no_sums();
}

/* As TealeafType numbers them. */
typedef enum { OF_DOUBLES, OF_FLOATS, OF_BYTES, OF_INT32, OF_INT64 } ArrayType;

/* Fills a field from an array of any type, laid out as for reframe. */
#define convert_array_TAKES(A, REAL)                                                               \
  A(in, char, from)                                                                                \
  A(value, int, type) A(value, Frame, from_frame) A(value, Index, from_step) A(out, double, to)
KERNEL(convert_array, Cell cell) {
  const Index n = index_in(from_frame, 0, cell.j, cell.k) + cell.i * from_step;
  to[cell.at] = type == OF_BYTES    ? (double)((GLOBAL const unsigned char *)from)[n]
                : type == OF_FLOATS ? (double)((GLOBAL const float *)from)[n]
                : type == OF_INT32  ? (double)((GLOBAL const int *)from)[n]
                : type == OF_INT64  ? (double)((GLOBAL const Index *)from)[n]
                                    : ((GLOBAL const double *)from)[n];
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
