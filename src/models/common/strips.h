/* Deals a launch's cells out to work items, each of which takes one strip of them. On a GPU a strip
 * runs up a column, so that neighbouring items touch neighbouring memory. On a CPU it runs along a
 * row. This is device code, in the kernels' language. */
#ifndef TEALEAF_SRC_MODELS_COMMON_STRIPS_H
#define TEALEAF_SRC_MODELS_COMMON_STRIPS_H

#include "src/kernels/copies.h"

/* OpenCL C has no `omp simd`, but PoCL's compiler is clang. */
#ifdef __OPENCL_VERSION__
#undef IN_VECTORS
#define IN_VECTORS(...) _Pragma("clang loop vectorize(assume_safety)")
#endif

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

/* Defines visit_NAME(), which runs kernel NAME on strip n and returns its sums. */
#define VISIT_FUNCTION(name, sum_count, TAKES, REAL, ...)                                          \
  CELL_FUNCTION Sums visit_##name(const Parameters *parameters, Strips strips,                     \
                                  GLOBAL const SolverState *state, bool on_gpu,                    \
                                  Index n TAKES(AS_PARAMETER, REAL)) {                             \
    const Scalars scalars = state->scalars;                                                        \
    const Box strip = strip_at(parameters->box, strips, on_gpu, n);                                \
    const int k = strip.lo[Z];                                                                     \
    Sums sums = no_sums();                                                                         \
    if (scalars.progress != RUNNING || strip.lo[X] >= strip.hi[X])                                 \
      return sums;                                                                                 \
    if (on_gpu) {                                                                                  \
      for (int i = strip.lo[X], j = strip.lo[Y]; j < strip.hi[Y]; j++)                             \
        sums =                                                                                     \
            sums_added(sums, name##_on_cell(parameters, &scalars, i, j, k TAKES(BY_NAME, REAL)));  \
      return sums;                                                                                 \
    }                                                                                              \
    const int j = strip.lo[Y], start = strip.lo[X], end = strip.hi[X];                             \
    SUM_ALONG_ROW(sum_count, start, end,                                                           \
                  name##_on_cell(parameters, &scalars, i, j, k TAKES(BY_NAME, REAL)))              \
    return sums;                                                                                   \
  }
#ifndef __OPENCL_VERSION__ /* which builds each copy on its own */
COPIES(VISIT_FUNCTION)
#endif

/* Partial sums lie in `sum_count` rows of `pitch` numbers. */
CELL_FUNCTION void store_partial(GLOBAL double *partial, Index pitch, int sum_count, Index n,
                                 Sums sums) {
#define STORE(m)                                                                                   \
  if (m < sum_count)                                                                               \
    partial[m * pitch + n] = sums.of[m];
  EACH_SUM(9, STORE)
#undef STORE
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

/* The total of partial sums first, first + stride, and so on below `count`. Row 0 stands in for
 * those that a kernel lacks, so that again no branch lies between the loads. */
CELL_FUNCTION Sums partial_total(GLOBAL const double *partial, Index pitch, int sum_count,
                                 Index first, Index stride, Index count) {
  Sums total = no_sums();
#define ADD(m)                                                                                     \
  total.of[m] += total_of_eight(partial + pitch * m * (m < sum_count), n, stride, count);
  for (Index n = first; n < count && sum_count > 3; n += 8 * stride) {
    EACH_SUM(9, ADD)
  }
  for (Index n = first; n < count && sum_count <= 3; n += 8 * stride) {
    EACH_SUM(3, ADD)
  }
#undef ADD
#define KEEP(m) total.of[m] = m < sum_count ? total.of[m] : 0;
  EACH_SUM(9, KEEP)
#undef KEEP
  return total;
}

#endif
