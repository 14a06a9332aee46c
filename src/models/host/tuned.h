/* The CPU's hand-tuned kernels. Each reads memory once, and keeps recent layers in the cache. */
#ifndef TEALEAF_SRC_MODELS_HOST_TUNED_H
#define TEALEAF_SRC_MODELS_HOST_TUNED_H

#include "src/models/host/bands.h"

/* Whether one-pass CG is cg_pass, and not cg_lean. The lean one avoids storing z by applying A
 * twice, which in 3D costs a core more time than the memory traffic saved. */
#define KEEPS_Z(variant) (((variant)&THREE_D) != 0)

/* clang-format off */
#define ONE_PASS_COPIES(V, ...) \
  CG_VARIANTS_IN_2D(V, cg_lean, 0, __VA_ARGS__) CG_VARIANTS_IN_2D(V, cg_pass_3d, THREE_D, __VA_ARGS__)

#define TUNED_COPIES(V, ...) \
  ONE_PASS_COPIES(V, __VA_ARGS__) \
  CG_VARIANTS_IN_2D(V, cg_two_steps, 0, __VA_ARGS__) \
  PRECONDITIONERS(V, cheby_steps, 0, __VA_ARGS__) \
  OPERATORS(V, cycle_down_float, 0, __VA_ARGS__) OPERATORS(V, cycle_down_double, 0, __VA_ARGS__) \
  OPERATORS(V, cycle_up_float, 0, __VA_ARGS__) OPERATORS(V, cycle_up_double, 0, __VA_ARGS__)
/* clang-format on */

#define DECLARE_COPY(name, ...) Sums tuned_##name(const Launch *launch, Band band);
TUNED_COPIES(DECLARE_COPY, )

/* A copy is a SPECIALISED function with a constant variant, from which the compiler drops what that
 * variant does not need. */
#define SPECIALISED static inline ALWAYS_INLINE
#define DEFINE_COPY(name, variant, function)                                                       \
  Sums tuned_##name(const Launch *launch, Band band) { return function(launch, band, variant); }

/* Splits a band, for a kernel that sums only its `counted` cells. Parts below SLABS surround those
 * cells, and their sums are discarded. Part SLABS is the counted cells. */
static inline Band part_of(Band band, Box counted, int part) {
  return (Band){part < SLABS ? slab_around(band.box, counted, part)
                             : box_overlap(band.box, counted),
                band.scratch};
}

#endif
