/* Sums whose bits do not depend on the order of their terms, after Demmel and Nguyen.
 *
 * The exponents are divided into fixed bins. A term is cut into slices, each a whole number of one
 * bin's units, and whole numbers add up exactly. Only the three bins from the largest term down are
 * kept, which is at least 56 bits of that term. There is room for 2^36 terms. */
#ifndef TEALEAF_SRC_KERNELS_EXACT_H
#define TEALEAF_SRC_KERNELS_EXACT_H

#include "src/kernels/arguments.h"

/* A sum's top is OVERFLOWED once it has had a term beyond 5e294, or a NaN. */
enum { BIN_BITS = 28, LEAST_TOP_EXPONENT = -952, OVERFLOWED = 69 };

#define BIN 0x1p28

/* All zeros is the empty sum. */
typedef struct {
  Index high, middle, low; /* each in its bin's units */
  Index top;               /* the number of high's bin */
} ExactSum;

typedef union {
  double real;
  Index bits;
} Pun;

CELL_FUNCTION double unit_of_top(Index top) {
  Pun unit;
  unit.bits = (BIN_BITS * (top < OVERFLOWED ? top : 0) + LEAST_TOP_EXPONENT + 1023) << 52;
  return unit.real;
}

/* The lowest top for which the term has no slice in the bin above. */
CELL_FUNCTION int top_for(double term) {
  Pun size;
  size.real = fabs(term);
  int top = ((int)(size.bits >> 52) - 1023 - LEAST_TOP_EXPONENT + 1) / BIN_BITS;
  return top < 0 ? 0 : top > OVERFLOWED ? (int)OVERFLOWED : top;
}

#define RAISE_TOP(sum, to)                                                                         \
  (sum).low = (to) == (sum).top       ? (sum).low                                                  \
              : (to) == (sum).top + 1 ? (sum).middle                                               \
              : (to) == (sum).top + 2 ? (sum).high                                                 \
                                      : 0;                                                         \
  (sum).middle = (to) == (sum).top ? (sum).middle : (to) == (sum).top + 1 ? (sum).high : 0;        \
  (sum).high = (to) == (sum).top ? (sum).high : 0;                                                 \
  (sum).top = (to)

CELL_FUNCTION ExactSum exact_added(ExactSum a, ExactSum b) {
  const Index top = a.top > b.top ? a.top : b.top;
  RAISE_TOP(a, top);
  RAISE_TOP(b, top);
  ExactSum sum = {a.high + b.high, a.middle + b.middle, a.low + b.low, top};
  return sum;
}

CELL_FUNCTION double exact_rounded(ExactSum sum) {
  const double units = (double)sum.high + ((double)sum.middle + (double)sum.low / BIN) / BIN;
  Pun infinity;
  infinity.bits = (Index)2047 << 52;
  return sum.top < OVERFLOWED ? units * unit_of_top(sum.top) : infinity.real;
}

/* One work item's running sum. It has so few terms that doubles hold its integers exactly. */
typedef struct {
  double high, middle, low;
  double scale; /* into high's units */
  int top;
} Tally;

CELL_FUNCTION Tally empty_tally(void) {
  Tally tally = {0, 0, 0, 1 / unit_of_top(0), 0};
  return tally;
}

CELL_FUNCTION Tally tally_with_room(Tally tally, double term) {
  if (fabs(term * tally.scale) < BIN / 2)
    return tally;
  const int top = top_for(term) > tally.top ? top_for(term) : tally.top;
  RAISE_TOP(tally, top);
  tally.scale = 1 / unit_of_top(top);
  return tally;
}

CELL_FUNCTION double nearest_whole(double value) { return (value + 0x1.8p52) - 0x1.8p52; }

/* Each product is exact, so it does not matter if a GPU's driver fuses it with a sum. */
CELL_FUNCTION Sums slices_of(double term, double scale) {
  const double high = nearest_whole(term * scale), rest = (term * scale - high) * BIN;
  const double middle = nearest_whole(rest);
  return sums_of(high, middle, nearest_whole((rest - middle) * BIN));
}

CELL_FUNCTION Tally tally_added(Tally tally, double term) {
  tally = tally_with_room(tally, term);
  const Sums slices = slices_of(term, tally.scale);
  tally.high += slices.of[0];
  tally.middle += slices.of[1];
  tally.low += slices.of[2];
  return tally;
}

CELL_FUNCTION ExactSum exact_from(Tally tally) {
  ExactSum sum = {0, 0, 0, tally.top};
  if (tally.top == OVERFLOWED)
    return sum;
  sum.high = (Index)tally.high;
  sum.middle = (Index)tally.middle;
  sum.low = (Index)tally.low;
  return sum;
}

/* A kernel's exact form is an ordinary kernel without sums, so models need not know of it. Each of
 * its "cells" is a patch of the true ones, whose sums it stores in `parts`. */
enum { MOST_PATCH_WIDTH = 512 };

typedef struct {
  Box cells;
  int width, height;
  Frame frame; /* of the patches */
  Index count; /* of the patches, which is how far apart a patch's sums lie */
} Patches;

/* `inner` is the plain kernel's (TAKES, REAL). */
#define EXACT_TAKES(A, inner)                                                                      \
  A(out, ExactSum, parts) A(value, Patches, patches) INNER_TAKES(A, UNWRAPPED inner)
#define UNWRAPPED(...) __VA_ARGS__
#define INNER_TAKES(...) CALL_TAKES(__VA_ARGS__)
#define CALL_TAKES(A, TAKES, REAL) TAKES(A, REAL)

#ifdef TEALEAF_HOST_ONLY
/* Adds a row of terms in two SIMD loops: the largest, then the slices. It is not inlined, so that
 * all kernels share one copy. */
static __attribute__((noinline, unused)) Tally tally_added_all(Tally tally, const double *terms,
                                                               int count) {
  double largest = 0, high = 0, middle = 0, low = 0;
#pragma omp simd reduction(max : largest)
  for (int n = 0; n < count; n++)
    largest = fabs(terms[n]) > largest ? fabs(terms[n]) : largest;
  tally = tally_with_room(tally, largest);
  const double scale = tally.scale;
#pragma omp simd reduction(+ : high, middle, low)
  for (int n = 0; n < count; n++) {
    const Sums slices = slices_of(terms[n], scale);
    high += slices.of[0];
    middle += slices.of[1];
    low += slices.of[2];
  }
  tally = (Tally){tally.high + high, tally.middle + middle, tally.low + low, scale, tally.top};
  return !isnan(high) ? tally : tally_with_room(tally, high); /* the maximum skips a NaN */
}

#define KEEP_TERM(n) terms[n][column - x0] = cell.of[n];
#define TALLY_TERMS(n) tally_##n = tally_added_all(tally_##n, terms[n], x1 - x0);
#define TALLY_ROW(sum_count, call)                                                                 \
  double terms[sum_count][MOST_PATCH_WIDTH];                                                       \
  _Pragma("omp simd") for (int column = x0; column < x1; column++) {                               \
    const Sums cell = call;                                                                        \
    EACH_SUM(sum_count, KEEP_TERM)                                                                 \
  }                                                                                                \
  EACH_SUM(sum_count, TALLY_TERMS)
#else
#define TALLY_TERM(n) tally_##n = tally_added(tally_##n, cell.of[n]);
#define TALLY_ROW(sum_count, call)                                                                 \
  for (int column = x0; column < x1; column++) {                                                   \
    const Sums cell = call;                                                                        \
    EACH_SUM(sum_count, TALLY_TERM)                                                                \
  }
#endif

#define TALLY_STARTS(n) Tally tally_##n = empty_tally();
#define TALLY_ENDS(n) parts[at + n * patches.count] = exact_from(tally_##n);
#define EXACT_FUNCTION(function, sum_count, TAKES, REAL)                                           \
  CELL_FUNCTION Sums function##_exact(Cell patch EXACT_TAKES(AS_PARAMETER, (TAKES, REAL))) {       \
    const int x0 = patches.cells.lo[X] + patch.i * patches.width;                                  \
    const int y0 = patches.cells.lo[Y] + patch.j * patches.height;                                 \
    const int x1 =                                                                                 \
        x0 + patches.width < patches.cells.hi[X] ? x0 + patches.width : patches.cells.hi[X];       \
    EACH_SUM(sum_count, TALLY_STARTS)                                                              \
    for (int row = y0; row < y0 + patches.height && row < patches.cells.hi[Y]; row++) {            \
      TALLY_ROW(sum_count, function(cell_at(patch, column, row, patch.k) TAKES(BY_NAME, REAL)))    \
    }                                                                                              \
    const Index at = index_in(patches.frame, patch.i, patch.j, patch.k);                           \
    EACH_SUM(sum_count, TALLY_ENDS)                                                                \
    return no_sums();                                                                              \
  }

/* The layout of a tree reduction: row j of `parts` holds `count` partial sums of sum number j. */
typedef struct {
  Index pitch, count, stride;
  int rows;
  int adds; /* to the total, which it otherwise replaces */
} Folding;

enum { FAN_IN = 20 };

/* A fixed number of loads without branches, so that a GPU has them all in flight at once. */
CELL_FUNCTION ExactSum folded(GLOBAL const ExactSum *row, Folding fold, Index first) {
  ExactSum sum = {0, 0, 0, 0};
  for (int turn = 0; turn < FAN_IN; turn++) {
    const Index n = first + turn * fold.stride, top = row[n < fold.count ? n : first].top;
    sum.top = top > sum.top ? top : sum.top;
  }
  for (int turn = 0; turn < FAN_IN; turn++) {
    const Index n = first + turn * fold.stride, exists = n < fold.count;
    const ExactSum part = row[exists ? n : first];
    const Index drop = exists ? sum.top - part.top : 3;
    sum.high += drop == 0 ? part.high : 0;
    sum.middle += drop == 0 ? part.middle : drop == 1 ? part.high : 0;
    sum.low += drop == 0 ? part.low : drop == 1 ? part.middle : drop == 2 ? part.high : 0;
  }
  return sum;
}

/* One level of the reduction. It can work in place, since no cell reads what another writes. */
#define fold_exact_TAKES(A, REAL)                                                                  \
  A(out, ExactSum, parts) A(out, ExactSum, total) A(value, Folding, fold)
KERNEL(fold_exact, Cell cell) {
  parts[cell.j * fold.pitch + cell.i] = folded(parts + cell.j * fold.pitch, fold, cell.i);
  return no_sums();
}

/* Visits a cell for each sum. Sums: the totals, rounded. */
#define round_exact_TAKES fold_exact_TAKES
KERNEL(round_exact, Cell cell) {
  ExactSum sum = {0, 0, 0, 0};
  if (cell.i < fold.rows)
    sum = folded(parts + cell.i * fold.pitch, fold, 0);
  total[cell.i] = fold.adds ? exact_added(sum, total[cell.i]) : sum;
  const double value = exact_rounded(total[cell.i]);
#define IF_OWN(n) cell.i == n ? value : 0,
  const Sums sums = {{EACH_SUM(9, IF_OWN)}};
#undef IF_OWN
  return sums;
}

#endif
