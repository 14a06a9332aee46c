/* The table of hand-tuned kernels for CUDA and HIP. */
#include "src/models/cuda/runtime.cuh"

Launcher tuned_launcher(KernelId) { return nullptr; }
