/* Kernels that know nothing of A. Those with two precisions are in fields.inc. */
#ifndef TEALEAF_SRC_KERNELS_FIELDS_H
#define TEALEAF_SRC_KERNELS_FIELDS_H

#include "src/kernels/arguments.h"

/* Messages hold `fields` fields side by side, of which this is number `place`. */
typedef struct {
  Index cells;
  int fields, place;
} Packing;

/* clang-format off */
#define CLEAR_TAKES(A, REAL) A(out, REAL, v)
#define COPY_TAKES(A, REAL) A(in, double, from) A(out, REAL, to) A(value, double, factor)
#define ADD_STEP_TAKES(A, REAL) A(in, REAL, d) A(out, double, x) A(value, double, alpha)
#define PACK_TAKES(A, REAL) \
  A(in, Index, cells) A(in, REAL, field) A(out, REAL, messages) A(value, Packing, packing)
#define UNPACK_TAKES(A, REAL) \
  A(in, Index, cells) A(out, REAL, field) A(in, REAL, messages) A(value, Packing, packing)
#define RESCALE_TAKES(A, REAL) A(out, double, v) A(value, double, factor) A(value, double, shift)
#define DIFFERENCE_TAKES(A, REAL) A(in, double, v) A(in, double, w)
/* clang-format on */

KERNEL(rescale, RESCALE_TAKES) {
  v[HERE] = factor * v[HERE] + shift;
  return no_sums();
}

KERNEL(total_difference, DIFFERENCE_TAKES) { return sums_of(v[HERE] - w[HERE], 0, 0); }

#endif
