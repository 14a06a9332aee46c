/* Choosing a GPU through the runtime of CUDA or HIP. */
#ifndef TEALEAF_SRC_MODELS_CUDA_CHOOSE_GPU_CUH
#define TEALEAF_SRC_MODELS_CUDA_CHOOSE_GPU_CUH

#include <cstdio>

#include "src/models/cuda/runtime.cuh"

/* Makes it the current one and fills in its part of `info`, or says why there is none. */
static const char *choose_gpu(DeviceRequest request, DeviceInfo *info) {
  GPU(Error_t) error = GPU(GetDeviceCount)(&info->device_count);
  if (error != GPU(Success))
    return GPU(GetErrorString)(error);
  info->number = requested_device(request, info->device_count);
  if (info->number < 0)
    return "there is no such GPU";
  DeviceProperties properties;
  size_t total_bytes;
  if ((error = GPU(SetDevice)(info->number)) != GPU(Success) ||
      (error = GPU(GetDeviceProperties)(&properties, info->number)) != GPU(Success) ||
      (error = GPU(MemGetInfo)(&info->free_bytes, &total_bytes)) != GPU(Success))
    return GPU(GetErrorString)(error);
  snprintf(info->name, sizeof info->name, "%s", properties.name);
  info->threads = 1;
  info->is_gpu = info->is_asynchronous = true;
  return nullptr;
}

#endif
