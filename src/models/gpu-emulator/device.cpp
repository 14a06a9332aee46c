/* What the emulated GPU says of itself: it is a gfx942 with 64 lanes, or a gfx1100 with 32, under
 * ROCm 6.1. */
#include <cstdio>
#include <hip/hip_runtime.h>

/* So few that a small mesh takes several waves of blocks. */
constexpr int MULTIPROCESSORS = 3, THREADS_PER_MULTIPROCESSOR = 512;

hipError_t hipRuntimeGetVersion(int *version) {
  *version = 60100000;
  return hipSuccess;
}

hipError_t hipGetDeviceCount(int *count) {
  *count = 1;
  return emulator::settings().error;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int) {
  const auto &settings = emulator::settings();
  snprintf(properties->name, sizeof properties->name, "Emulated GPU, %d lanes, %s order",
           settings.lanes, settings.is_reversed ? "reverse" : "forward");
  snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s",
           settings.lanes == 64 ? "gfx942" : "gfx1100");
  properties->multiProcessorCount = MULTIPROCESSORS;
  properties->warpSize = settings.lanes;
  return hipSuccess;
}

hipError_t hipDeviceGetPCIBusId(char *address, int room, int) {
  snprintf(address, room, "0000:01:00.0");
  return hipSuccess;
}

hipError_t hipDeviceGetStreamPriorityRange(int *least, int *most) {
  *least = *most = 0;
  return hipSuccess;
}

hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *) {
  *attributes = {};
  return hipSuccess;
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *, int threads,
                                                        size_t) {
  *blocks = THREADS_PER_MULTIPROCESSOR / threads;
  return hipSuccess;
}
