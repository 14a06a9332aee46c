/* Sorts numbers. */
#ifndef TEALEAF_SRC_BASE_SORT_H
#define TEALEAF_SRC_BASE_SORT_H

#include <stdlib.h>

static inline int compare_doubles(const void *first, const void *second) {
  const double a = *(const double *)first, b = *(const double *)second;
  return (a > b) - (a < b);
}

/* From least to greatest. None may be NaN. */
static inline void sort_doubles(double *values, int count) {
  qsort(values, count, sizeof *values, compare_doubles);
}

#endif
