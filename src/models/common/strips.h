/* Deals a launch's cells out to work items, each of which takes one strip of them. On a GPU a strip
 * runs up a column, so that neighbouring items touch neighbouring memory. On a CPU it runs along a
 * row. This is device code, in the kernels' language. */
#ifndef TEALEAF_SRC_MODELS_COMMON_STRIPS_H
#define TEALEAF_SRC_MODELS_COMMON_STRIPS_H

#include "src/kernels/list.h"

/* Work items in a group, on a GPU. */
enum { GROUP_SIZE = 128 };

typedef struct {
  Index count;
  int across, up; /* strips side by side, of which the last may be empty; and in a plane's column */
  int length;     /* cells in each */
  int skipped;    /* empty strips before the first, which keep a GPU's loads aligned */
} Strips;

/* Empty if n is past the last strip. */
CELL_FUNCTION Box strip_at(Box box, Strips strips, bool on_gpu, Index n) {
  unsigned row = (unsigned)n / (unsigned)strips.across;
  int width = on_gpu ? 1 : strips.length, height = on_gpu ? strips.length : 1;
  int x = box.lo[X] - strips.skipped + (int)((unsigned)n % (unsigned)strips.across) * width;
  int y = box.lo[Y] + (int)(row % (unsigned)strips.up) * height;
  int z = box.lo[Z] + (int)(row / (unsigned)strips.up);
  Box strip = {{x, y, z},
               {z >= box.hi[Z] || x < box.lo[X] ? x
                : x + width < box.hi[X]         ? x + width
                                                : box.hi[X],
                y + height < box.hi[Y] ? y + height : box.hi[Y], z + 1}};
  return strip;
}

/* A build for the host alone lets the compiler split a row's sums among vector lanes. */
#ifdef TEALEAF_HOST_ONLY
#define ALONG_ROW _Pragma("omp simd reduction(+ : first, second, third)")
#else
#define ALONG_ROW
#endif

/* Defines visit_NAME(), which runs kernel NAME on strip n and returns its sums. */
#define VISIT_FUNCTION(name, sum_count, bytes, function, variant, TAKES, REAL)                     \
  CELL_FUNCTION Sums visit_##name(const Parameters *p, Strips strips,                              \
                                  GLOBAL const SolverState *state, bool on_gpu,                    \
                                  Index n TAKES(AS_PARAMETER, REAL)) {                             \
    const Scalars scalars = state->scalars, *s = &scalars;                                         \
    const Box strip = strip_at(p->box, strips, on_gpu, n);                                         \
    const int k = strip.lo[Z];                                                                     \
    Sums sums = no_sums();                                                                         \
    if (s->progress != RUNNING || strip.lo[X] >= strip.hi[X])                                      \
      return sums;                                                                                 \
    if (on_gpu) {                                                                                  \
      for (int i = strip.lo[X], j = strip.lo[Y]; j < strip.hi[Y]; j++)                             \
        sums = sums_added(sums, function(p, s, i, j, k, variant TAKES(BY_NAME, REAL)));            \
      return sums;                                                                                 \
    }                                                                                              \
    const int j = strip.lo[Y], start = strip.lo[X], end = strip.hi[X];                             \
    double first = 0, second = 0, third = 0;                                                       \
    ALONG_ROW                                                                                      \
    for (int i = start; i < end; i++) {                                                            \
      const Sums cell = function(p, s, i, j, k, variant TAKES(BY_NAME, REAL));                     \
      first += cell.of[0];                                                                         \
      second += cell.of[1];                                                                        \
      third += cell.of[2];                                                                         \
    }                                                                                              \
    return sums_of(first, second, third);                                                          \
  }
KERNELS(VISIT_FUNCTION)

/* Partial sums lie in `sum_count` rows of `pitch` numbers. */
CELL_FUNCTION void store_partial(GLOBAL double *partial, Index pitch, int sum_count, Index n,
                                 Sums sums) {
  if (sum_count > 0)
    partial[n] = sums.of[0];
  if (sum_count > 1)
    partial[pitch + n] = sums.of[1];
  if (sum_count > 2)
    partial[2 * pitch + n] = sums.of[2];
}

/* 0 past the end. A product rather than a choice, which compilers would turn into a branch around
 * the load, lets a GPU have many loads in flight at once. */
CELL_FUNCTION double element_or_zero(GLOBAL const double *row, Index n, Index count) {
  const Index last = count - 1;
  return row[n < last ? n : last] * (int)(n < count);
}

/* Written out, because not every compiler unrolls it. */
CELL_FUNCTION double total_of_eight(GLOBAL const double *row, Index n, Index stride, Index count) {
#define ELEMENT(k) element_or_zero(row, n + k * stride, count)
  return ELEMENT(0) + ELEMENT(1) + ELEMENT(2) + ELEMENT(3) + ELEMENT(4) + ELEMENT(5) + ELEMENT(6) +
         ELEMENT(7);
#undef ELEMENT
}

/* The total of partial sums first, first + stride, and so on below `count`. */
CELL_FUNCTION Sums partial_total(GLOBAL const double *partial, Index pitch, int sum_count,
                                 Index first, Index stride, Index count) {
  GLOBAL const double *second_row = partial + (sum_count > 1) * pitch;
  GLOBAL const double *third_row = second_row + (sum_count > 2) * pitch;
  Sums total = no_sums();
  for (Index n = first; n < count; n += 8 * stride)
    total = sums_added(total, sums_of(total_of_eight(partial, n, stride, count),
                                      total_of_eight(second_row, n, stride, count),
                                      total_of_eight(third_row, n, stride, count)));
  return sums_of(sum_count > 0 ? total.of[0] : 0, sum_count > 1 ? total.of[1] : 0,
                 sum_count > 2 ? total.of[2] : 0);
}

#endif
