/* Prefix sums, and the kernels that use them to build lists of variable-length rows. */
#ifndef TEALEAF_SRC_KERNELS_LISTS_H
#define TEALEAF_SRC_KERNELS_LISTS_H

#include "src/kernels/arguments.h"

enum { CHUNK_CELLS = 128 };

/* A box's cells in their usual order, CHUNK_CELLS at a time. */
typedef struct {
  Frame frame;
  Box box;
  Index cells;
} Chunks;

/* Visits a list of chunks, for the two passes of a prefix sum. The first stores each chunk's total.
 * In the second (`accumulates`), `totals` has the sum of all earlier chunks, and `counts` become
 * running totals. */
#define total_chunk_TAKES(A, REAL)                                                                 \
  A(out, int, counts) A(out, Index, totals) A(value, Chunks, chunks) A(value, int, accumulates)
KERNEL(total_chunk, Cell cell) {
  const Index chunk = cell.at, first = chunk * CHUNK_CELLS;
  if (first >= chunks.cells)
    return no_sums();
  const Box box = chunks.box;
  const int width = box.hi[X] - box.lo[X], height = box.hi[Y] - box.lo[Y];
  int x = (int)(first % width), y = (int)(first / width % height),
      z = (int)(first / width / height);
  Index total = accumulates ? totals[chunk] : 0;
  for (Index n = first; n < first + CHUNK_CELLS && n < chunks.cells; n++) {
    const Index at = index_in(chunks.frame, box.lo[X] + x, box.lo[Y] + y, box.lo[Z] + z);
    total += counts[at];
    if (accumulates)
      counts[at] = (int)total;
    x = x + 1 < width ? x + 1 : 0;
    y += x == 0;
    z += y == height;
    y = y < height ? y : 0;
  }
  totals[chunk] = total;
  return no_sums();
}

/* Visits a list. Copies the lengths one place on, so that a prefix sum makes them row pointers. */
#define start_rows_TAKES(A, REAL) A(in, int, lengths) A(out, int, rows) A(value, int, count)
KERNEL(start_rows, Cell cell) {
  if (cell.at < count)
    rows[cell.at + 1] = lengths[cell.at];
  return no_sums();
}

/* Visits a list of cells, in two passes. The first counts each cell's items. After a prefix sum of
 * `offsets`, the second (`fills`) lists them. A cell's items are numbers ends - counts to ends - 1
 * or, with `has_rows`, the entries of the CSR rows with those numbers. */
#define list_items_TAKES(A, REAL)                                                                  \
  A(in, Index, cells)                                                                              \
  A(in, int, counts)                                                                               \
  A(in, int, ends)                                                                                 \
  A(in, int, rows)                                                                                 \
  A(out, int, offsets)                                                                             \
  A(out, Index, items) A(value, Index, cell_count) A(value, int, has_rows) A(value, int, fills)
KERNEL(list_items, Cell cell) {
  const Index n = cell.at;
  if (n >= cell_count)
    return no_sums();
  const int end = ends[cells[n]], first = end - counts[cells[n]];
  const int first_item = has_rows ? rows[first] : first, end_item = has_rows ? rows[end] : end;
  if (!fills)
    offsets[n + 1] = end_item - first_item;
  for (int item = first_item; fills && item < end_item; item++)
    items[offsets[n] + (item - first_item)] = item;
  return no_sums();
}

#endif
