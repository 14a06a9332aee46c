/* Choosing a GPU through the runtime of CUDA or HIP. */
#ifndef TEALEAF_SRC_MODELS_CUDA_CHOOSE_GPU_CUH
#define TEALEAF_SRC_MODELS_CUDA_CHOOSE_GPU_CUH

#include <cstdio>
#include <cstring>

#include "src/models/cuda/runtime.cuh"

static bool gpu_has_name(int device, const char *text) {
  DeviceProperties properties;
  return GPU(GetDeviceProperties)(&properties, device) == GPU(Success) &&
         strcasestr(properties.name, text);
}

/* Whether the error suggests a GPU that is present but faulty, and not just absent or hidden. */
static bool hides_a_gpu(GPU(Error_t) error) {
#ifdef TEALEAF_HIP
  (void)error;
  return false;
#else
  int driver = 0;
  return error != cudaErrorNoDevice && error != cudaErrorStubLibrary &&
         cudaDriverGetVersion(&driver) == cudaSuccess && driver > 0;
#endif
}

/* Leaves zeros, which mean "not known", where two devices could get the same identity. */
static void identify_gpu([[maybe_unused]] const DeviceProperties &properties, DeviceInfo *info) {
#ifdef __HIP_PLATFORM_AMD__
  /* An MI300's partitions differ only in their PCI function, which ROCm gives as 0 before 6.2. */
  constexpr int ROCM_6_2 = 60200000;
  int version = 0;
  (void)hipRuntimeGetVersion(&version);
  if (version < ROCM_6_2 && strncmp(properties.gcnArchName, "gfx94", strlen("gfx94")) == 0)
    return;
#endif
#ifdef TEALEAF_HIP
  (void)hipDeviceGetPCIBusId((char *)info->identity, sizeof info->identity, info->number);
#else
  memcpy(info->identity, &properties.uuid, sizeof info->identity); /* MIG's slices share a bus */
#endif
}

/* Selects the requested GPU and describes it in `info`. Returns NULL, or why there is none. */
static const char *choose_gpu(DeviceRequest request, DeviceInfo *info) {
  GPU(Error_t) error = GPU(GetDeviceCount)(&info->device_count);
  info->is_gpu = error == GPU(Success) ? !request.name : hides_a_gpu(error);
  if (error != GPU(Success))
    return GPU(GetErrorString)(error);
  info->number = requested_device(request, info->device_count, gpu_has_name);
  if (info->number < 0)
    return NO_SUCH_GPU;
  info->is_gpu = true;
  DeviceProperties properties;
  size_t total_bytes;
  if ((error = GPU(SetDevice)(info->number)) != GPU(Success) ||
      (error = GPU(GetDeviceProperties)(&properties, info->number)) != GPU(Success) ||
      (error = GPU(MemGetInfo)(&info->free_bytes, &total_bytes)) != GPU(Success))
    return GPU(GetErrorString)(error);
  snprintf(info->name, sizeof info->name, "%s", properties.name);
  identify_gpu(properties, info);
  info->threads = 1;
  info->is_asynchronous = true;
  return nullptr;
}

#endif
