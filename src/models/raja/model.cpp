/* The raja model: forall under the policy of the back end that RAJA was built for, with a GPU's
 * memory from that policy's resource. */
#include <RAJA/RAJA.hpp>

#include "src/models/common/backend_device.hpp"
#include "src/models/common/guarded.hpp"

/* RAJA's default resource is GPU 0's, whichever GPU is current. */
#if defined(TEALEAF_CUDA)
using Policy = RAJA::cuda_exec_async<GROUP_SIZE>;
#define POLICY_NAME "CUDA"
#define RESOURCE RAJA::resources::Cuda::CudaFromStream(nullptr, backend->info.number)
#elif defined(TEALEAF_HIP)
using Policy = RAJA::hip_exec_async<GROUP_SIZE>;
#define POLICY_NAME "HIP"
#define RESOURCE RAJA::resources::Hip::HipFromStream(nullptr, backend->info.number)
#elif defined(RAJA_ENABLE_OPENMP)
using Policy = RAJA::omp_parallel_for_static_exec<>;
#define POLICY_NAME "OpenMP"
#else
using Policy = RAJA::seq_exec;
#define POLICY_NAME "sequential"
#endif

static auto resource_of([[maybe_unused]] const Backend *backend) {
#ifdef RESOURCE
  return RESOURCE;
#else
  return RAJA::resources::Host::get_default();
#endif
}

#define ON_GPU BACKEND_IS_GPU
#define FOR_EACH(count, ...)                                                                       \
  RAJA::forall<Policy>(resource_of(backend), RAJA::TypedRangeSegment<Index>(0, count),             \
                       [=] RAJA_DEVICE(Index n) { __VA_ARGS__ });
#include "src/models/common/flat_launch.h"

namespace {

void enter(Backend *backend) {
  enter_backend_device(backend);
#ifdef RAJA_ENABLE_OPENMP
  if (!BACKEND_IS_GPU)
    omp_set_num_threads(backend->info.threads);
#endif
}

const char *open_device(Backend *backend, DeviceRequest request) {
  DeviceInfo *info = &backend->info;
  if (const char *refusal = choose_backend_device(request, info))
    return refusal;
#ifndef RAJA_ENABLE_OPENMP
  info->threads = 1;
#endif
  enter(backend);
  snprintf(info->compiler, sizeof info->compiler, "%s, RAJA %d.%02d (%s)", COMPILER_NAME,
           RAJA_VERSION_MAJOR, RAJA_VERSION_MINOR, POLICY_NAME);
  return nullptr;
}

Buffer allocate(Backend *backend, size_t bytes) {
  if (!BACKEND_IS_GPU)
    return allocate_host_buffer(backend, bytes);
  try {
    return resource_of(backend).allocate<char>(bytes);
  } catch (const std::exception &) {
    forget_backend_error();
    return nullptr;
  }
}

void release(Backend *backend, Buffer buffer) {
  if (!BACKEND_IS_GPU)
    return release_on_host(buffer);
  guarded(backend, [&] { resource_of(backend).deallocate(buffer); });
}

void wait_for_device(Backend *backend) {
  guarded(backend, [&] { resource_of(backend).wait(); });
}

void copy_and_wait(Backend *backend, void *to, const void *from, size_t bytes) {
  guarded(backend, [&] { resource_of(backend).memcpy(to, from, bytes); });
  wait_for_device(backend);
}

void upload(Backend *backend, Buffer to, size_t offset, const void *from, size_t bytes) {
  copy_and_wait(backend, static_cast<char *>(to) + offset, from, bytes);
}

void download(Backend *backend, void *to, Buffer from, size_t offset, size_t bytes) {
  copy_and_wait(backend, to, static_cast<char *>(from) + offset, bytes);
}

void launch(Backend *backend, const Launch *launch) {
  guarded(backend, [&] { flat_launch(backend, launch); });
}

} // namespace

#ifndef __HIP_DEVICE_COMPILE__
const Model tealeaf_model = {BACKEND_STATE_BYTES,
                             open_device,
                             close_backend_device,
                             allocate,
                             release,
                             upload,
                             download,
                             launch,
                             wait_for_device,
                             enter,
                             BACKEND_EXTRAS(default_stream)};
#endif
