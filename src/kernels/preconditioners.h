/* The preconditioners M that a deck can name: A's diagonal, or its tridiagonal blocks. */
#ifndef TEALEAF_SRC_KERNELS_PRECONDITIONERS_H
#define TEALEAF_SRC_KERNELS_PRECONDITIONERS_H

#include "src/kernels/operator.h"

/* z = r / diagonal, in place: z holds r. Sum: r.z. */
#define jac_diag_TAKES(A, REAL) OPERATOR_TAKES(A) A(out, double, z)
KERNEL(jac_diag, Cell cell) {
  const double r = z[cell.at];
  z[cell.at] = r / diagonal(faces_of(cell, OPERATOR));
  return sums_of(r * z[cell.at], 0, 0);
}

/* jac_block keeps the faces within a block, which is a column of BLOCK_ROWS cells. Its kernels
 * visit blocks, so their j counts those. */
enum { BLOCK_SHIFT = 2, BLOCK_ROWS = 1 << BLOCK_SHIFT };

CELL_FUNCTION Cell first_of_block(Cell block) {
  return moved(block, Y, (BLOCK_ROWS - 1) * block.j);
}

typedef struct {
  Faces row[BLOCK_ROWS];
} Block;

typedef struct {
  double row[BLOCK_ROWS];
} Column;

/* 1 or 0. gcc would turn a comparison into a branch, and then not vectorise. */
CELL_FUNCTION double is_below(int a, int b) { return (int)((unsigned)(a - b) >> 31); }

/* The last block may reach beyond the mesh, into a periodic halo. Those rows count for nothing. */
CELL_FUNCTION Column rows_within(Cell first, Column v) {
  const int rows = (int)first.end_row - first.j;
  Column column = {{v.row[0], is_below(1, rows) * v.row[1], is_below(2, rows) * v.row[2],
                    is_below(3, rows) * v.row[3]}};
  return column;
}

CELL_FUNCTION Block block_from(Cell first OPERATOR_TAKES(AS_PARAMETER)) {
  Block block = {{faces_of(first, OPERATOR), faces_of(moved(first, Y, 1), OPERATOR),
                  faces_of(moved(first, Y, 2), OPERATOR), faces_of(moved(first, Y, 3), OPERATOR)}};
  const int rows = (int)first.end_row - first.j;
  block.row[1].south *= is_below(1, rows);
  block.row[2].south *= is_below(2, rows);
  block.row[3].south *= is_below(3, rows);
  return block;
}

CELL_FUNCTION Column column_from(Cell first, READS(double) v) {
  const Index at = first.at, up = first.frame.pitch;
  Column column = {{v[at], v[at + up], v[at + 2 * up], v[at + 3 * up]}};
  return rows_within(first, column);
}

CELL_FUNCTION double column_dot(Column a, Column b) {
  return a.row[0] * b.row[0] + a.row[1] * b.row[1] + a.row[2] * b.row[2] + a.row[3] * b.row[3];
}

/* The Thomas algorithm. */
CELL_FUNCTION Column block_solved(Block block, Column v) {
  Column ratio;
  UNROLLED
  for (int n = 0; n < BLOCK_ROWS; n++) {
    Faces f = block.row[n];
    double inverse_pivot = 1 / (n > 0 ? FMA(-f.south, ratio.row[n - 1], diagonal(f)) : diagonal(f));
    ratio.row[n] = f.north * inverse_pivot;
    v.row[n] = (n > 0 ? FMA(f.south, v.row[n - 1], v.row[n]) : v.row[n]) * inverse_pivot;
  }
  UNROLLED
  for (int n = BLOCK_ROWS - 2; n >= 0; n--)
    v.row[n] = FMA(ratio.row[n], v.row[n + 1], v.row[n]);
  return v;
}

CELL_FUNCTION Column block_applied(Block block, Column v) {
  Column result;
  UNROLLED
  for (int n = 0; n < BLOCK_ROWS; n++) {
    Faces f = block.row[n];
    result.row[n] = diagonal(f) * v.row[n] - (n > 0 ? f.south * v.row[n - 1] : 0) -
                    (n < BLOCK_ROWS - 1 ? f.north * v.row[n + 1] : 0);
  }
  return result;
}

/* z = M^-1 r. Sum: r.z. */
#define jac_block_TAKES(A, REAL) OPERATOR_TAKES(A) A(in, double, r) A(out, double, z)
KERNEL(jac_block, Cell block) {
  const Cell first = first_of_block(block);
  const Column given = column_from(first, r),
               solved = block_solved(block_from(first, OPERATOR), given);
  UNROLLED
  for (int n = 0; n < BLOCK_ROWS; n++)
    z[moved(first, Y, n).at] = solved.row[n];
  return sums_of(column_dot(given, solved), 0, 0);
}

#endif
