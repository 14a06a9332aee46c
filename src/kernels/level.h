/* The cells of a multigrid level. */
#ifndef TEALEAF_SRC_KERNELS_LEVEL_H
#define TEALEAF_SRC_KERNELS_LEVEL_H

#include "src/kernels/arguments.h"

/* A cycle smooths red, black, red, black on its way down, and the reverse on its way up. */
enum { RED, BLACK, HALF_SWEEPS = 4 };

CELL_FUNCTION int colour_of(int i, int j) { return (i + j) & 1; }

/* A cell's identity term is the product of its two spans. */
CELL_FUNCTION int span_at(Span span, int cell) {
  return cell == span.last_cell ? span.last : span.usual;
}

#endif
