/* Kokkos and RAJA are each built for one back end, and leave it to its own runtime to count, choose
 * and name devices. The make fragment defines TEALEAF_CUDA or TEALEAF_HIP to match. */
#ifndef TEALEAF_SRC_MODELS_COMMON_BACKEND_DEVICE_HPP
#define TEALEAF_SRC_MODELS_COMMON_BACKEND_DEVICE_HPP

#include "src/models/common/host_memory.h"
#include "src/models/common/plan.h"
#include "src/models/processor.h"

#if defined(TEALEAF_CUDA) || defined(TEALEAF_HIP)
#include "src/models/cuda/choose_gpu.cuh"
#include "src/models/cuda/streams.cuh"

/* A Model's members from `pin` on. */
#define BACKEND_EXTRAS(launch_stream)                                                              \
  pin, nullptr, copy_aside, &STREAMS<launch_stream>, nullptr, nullptr, nullptr

constexpr bool BACKEND_IS_GPU = true;

/* Fills in the device's part of `info`, or says why there is none. */
static const char *choose_backend_device(DeviceRequest request, DeviceInfo *info) {
  if (request.device == DEVICE_CPU)
    return "it was built for a GPU, and cannot run on the CPU";
  return choose_gpu(request, info);
}

static void enter_backend_device(Backend *backend) { (void)GPU(SetDevice)(backend->info.number); }

/* A refused allocation would otherwise be reported again by the next launch. */
static void forget_backend_error() { (void)GPU(GetLastError)(); }

#else

#define BACKEND_EXTRAS(launch_stream) nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr

constexpr bool BACKEND_IS_GPU = false;

static void close_streams(Backend *) {}

static const char *choose_backend_device(DeviceRequest request, DeviceInfo *info) {
  if (request.device > 0)
    return "it was built for the host, which is device 0";
  name_processor(info->name, sizeof info->name);
  info->device_count = 1;
  info->threads = request.threads;
  info->shares_host_memory = true;
  return nullptr;
}

static void enter_backend_device(Backend *) {}

static void forget_backend_error() {}

#endif

/* The state is the stagger of the host's buffers. */
constexpr size_t BACKEND_STATE_BYTES = sizeof(size_t);

static Buffer allocate_host_buffer(Backend *backend, size_t bytes) {
  return allocate_on_host(static_cast<size_t *>(backend->state), bytes);
}

static void close_backend_device(Backend *backend) {
  release_partial_sums(backend);
  close_streams(backend);
}

#endif
