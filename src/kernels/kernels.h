/* Every kernel's arithmetic. */
#ifndef TEALEAF_SRC_KERNELS_KERNELS_H
#define TEALEAF_SRC_KERNELS_KERNELS_H

#include "src/kernels/benchmark.h"
#include "src/kernels/cg.h"
#include "src/kernels/coefficients.h"
#include "src/kernels/conduction.h"
#include "src/kernels/exact.h"
#include "src/kernels/fields.h"
#include "src/kernels/finish.h"
#include "src/kernels/fused_cg.h"
#include "src/kernels/level.h"
#include "src/kernels/lists.h"
#include "src/kernels/media.h"
#include "src/kernels/painting.h"
#include "src/kernels/parts.h"
#include "src/kernels/polynomial.h"
#include "src/kernels/readings.h"
#include "src/kernels/residual.h"
#include "src/kernels/texture.h"
#include "src/kernels/upscale.h"

#define REAL float
#define REAL_FMA FMAF
#define TYPED(name) name##_float
#include "src/kernels/advance.inc"
#include "src/kernels/coarsen.inc"
#include "src/kernels/coefficients.inc"
#include "src/kernels/cycle.inc"
#include "src/kernels/fields.inc"
#include "src/kernels/graph_cycle.inc"
#undef REAL
#undef REAL_FMA
#undef TYPED

#define REAL double
#define REAL_IS_DOUBLE
#define REAL_FMA FMA
#define TYPED(name) name##_double
#include "src/kernels/advance.inc"
#include "src/kernels/coarsen.inc"
#include "src/kernels/coefficients.inc"
#include "src/kernels/cycle.inc"
#include "src/kernels/fields.inc"
#include "src/kernels/graph_cycle.inc"
#undef REAL
#undef REAL_FMA
#undef REAL_IS_DOUBLE
#undef TYPED

#endif
