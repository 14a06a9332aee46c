/* Every kernel's arithmetic. A model includes this where its device code is compiled. */
#ifndef TEALEAF_SRC_KERNELS_KERNELS_H
#define TEALEAF_SRC_KERNELS_KERNELS_H

#include "src/kernels/cg.h"
#include "src/kernels/checks.h"
#include "src/kernels/finish.h"
#include "src/kernels/level.h"
#include "src/kernels/list.h"
#include "src/kernels/polynomial.h"
#include "src/kernels/step.h"

#define REAL float
#define REAL_FMA fmaf
#define TYPED(name) name##_float
#include "src/kernels/advance.inc"
#include "src/kernels/cycle.inc"
#include "src/kernels/fields.inc"
#undef REAL
#undef REAL_FMA
#undef TYPED

#define REAL double
#define REAL_FMA fma
#define TYPED(name) name##_double
#include "src/kernels/advance.inc"
#include "src/kernels/cycle.inc"
#include "src/kernels/fields.inc"
#undef REAL
#undef REAL_FMA
#undef TYPED

#endif
