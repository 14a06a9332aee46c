/* The benchmark's mesh is one small pattern, mirrored along each axis. Only these kernels, which
 * set a solve up and check it, know that. */
#ifndef TEALEAF_SRC_KERNELS_BENCHMARK_H
#define TEALEAF_SRC_KERNELS_BENCHMARK_H

#include "src/kernels/arguments.h"

/* Both are prime, so that no vector, block or multigrid level lines up with a mirror. */
enum { PATTERN_COLUMNS = 251, PATTERN_ROWS = 241, PATTERN_CELLS = PATTERN_COLUMNS * PATTERN_ROWS };

CELL_FUNCTION int mirrored(int cell, int length) {
  const int place = cell % (2 * length);
  return place < length ? place : 2 * length - 1 - place;
}

CELL_FUNCTION int place_in_pattern(int i, int j) {
  return mirrored(j, PATTERN_ROWS) * PATTERN_COLUMNS + mirrored(i, PATTERN_COLUMNS);
}

#define mirror_pattern_TAKES(A, REAL) A(in, double, pattern) A(out, double, v)
KERNEL(mirror_pattern, Cell cell) {
  v[cell.at] = pattern[place_in_pattern(cell.i, cell.j)];
  return no_sums();
}

#define subtract_pattern_TAKES(A, REAL) A(in, double, pattern) A(out, double, v)
KERNEL(subtract_pattern, Cell cell) {
  v[cell.at] -= pattern[place_in_pattern(cell.i, cell.j)];
  return no_sums();
}

#endif
