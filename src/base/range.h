/* Arithmetic on ranges of numbers. */
#ifndef TEALEAF_SRC_BASE_RANGE_H
#define TEALEAF_SRC_BASE_RANGE_H

#include <math.h>

#include "include/tealeaf.h"

static inline TealeafRange range_joined(TealeafRange a, TealeafRange b) {
  return (TealeafRange){fmin(a.lowest, b.lowest), fmax(a.highest, b.highest)};
}

static inline TealeafRange range_scaled(TealeafRange range, double factor) {
  return (TealeafRange){factor * range.lowest, factor * range.highest};
}

static inline double range_width(TealeafRange range) { return range.highest - range.lowest; }

static inline double range_magnitude(TealeafRange range) {
  return fmax(0, fmax(range.highest, -range.lowest));
}

/* Joining it to another changes nothing. */
#define EMPTY_RANGE ((TealeafRange){HUGE_VAL, -HUGE_VAL})

#endif
