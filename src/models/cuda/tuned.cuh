/* Each file of tuned kernels is compiled separately, and exports one function. That returns the
 * launcher for a kernel's copy, or NULL if the file does not have it. */
#ifndef TEALEAF_SRC_MODELS_CUDA_TUNED_CUH
#define TEALEAF_SRC_MODELS_CUDA_TUNED_CUH

#include "src/models/cuda/runtime.cuh"

Launcher cg_launcher(CopyId copy), cg_blocks_launcher(CopyId copy),
    cg_two_steps_launcher(CopyId copy), polynomial_launcher(CopyId copy),
    cycle_launcher(CopyId copy), cycle_3d_launcher(CopyId copy), graph_cycle_launcher(CopyId copy);
bool cluster_holds(Box nodes);
int most_fused_steps(Backend *backend, CopyId copy);

/* cg_resident.cu needs CUDA's cooperative groups. */
#ifdef TEALEAF_HIP
inline Launcher cg_resident_launcher(CopyId) { return nullptr; }
inline bool regions_hold(Backend *, Box) { return false; }
#else
Launcher cg_resident_launcher(CopyId copy);
bool regions_hold(Backend *backend, Box box);
#endif

/* The cases of those functions' switches, to be expanded over a set from variants.h. */
#define CASE(name, variant, launcher)                                                              \
  case COPY_##name:                                                                                \
    return launcher<(variant)>;
#define TYPED_CASE(name, variant, launcher, Real)                                                  \
  case COPY_##name:                                                                                \
    return launcher<(variant), Real>;

#endif
