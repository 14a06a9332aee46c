/* The raja model: forall under the policy of the back end that RAJA was built for, with memory from
 * that policy's resource. */
#include <RAJA/RAJA.hpp>
#include <optional>

#include "src/models/common/backend_device.hpp"
#include "src/models/common/guarded.hpp"

#if defined(TEALEAF_CUDA)
using Policy = RAJA::cuda_exec_async<GROUP_SIZE>;
#define POLICY_NAME "CUDA"
#elif defined(TEALEAF_HIP)
using Policy = RAJA::hip_exec_async<GROUP_SIZE>;
#define POLICY_NAME "HIP"
#elif defined(RAJA_ENABLE_OPENMP)
using Policy = RAJA::omp_parallel_for_static_exec<>;
#define POLICY_NAME "OpenMP"
#else
using Policy = RAJA::seq_exec;
#define POLICY_NAME "sequential"
#endif

using Resource = RAJA::resources::get_resource<Policy>::type;
static std::optional<Resource> resource;

#define ON_GPU BACKEND_IS_GPU
#define FOR_EACH(count, ...)                                                                       \
  RAJA::forall<Policy>(*resource, RAJA::TypedRangeSegment<Index>(0, count),                        \
                       [=] RAJA_DEVICE(Index n) { __VA_ARGS__ });
#include "src/models/common/flat_launch.h"

namespace {

const char *open_device(DeviceRequest request, DeviceInfo *info, ModelFailure on_failure) {
  fail = on_failure;
  return refusal_of([&]() -> const char * {
    if (const char *refusal = choose_backend_device(request, info))
      return refusal;
#ifdef RAJA_ENABLE_OPENMP
    omp_set_num_threads(info->threads);
#else
    info->threads = 1;
#endif
#if defined(TEALEAF_CUDA) || defined(TEALEAF_HIP)
    resource = Resource(0, info->number); /* the default one is GPU 0's */
#else
    resource = Resource::get_default();
#endif
    snprintf(info->compiler, sizeof info->compiler, "%s, RAJA %d.%02d (%s)", COMPILER_NAME,
             RAJA_VERSION_MAJOR, RAJA_VERSION_MINOR, POLICY_NAME);
    return nullptr;
  });
}

void close_device() {
  release_partial_sums();
  resource.reset();
}

Buffer allocate(size_t bytes) {
  try {
    return resource->allocate<char>(bytes);
  } catch (const std::exception &) {
    forget_backend_error();
    return nullptr;
  }
}

void release(Buffer buffer) {
  guarded([&] { resource->deallocate(buffer); });
}

void copy_and_wait(void *to, const void *from, size_t bytes) {
  guarded([&] {
    resource->memcpy(to, from, bytes);
    resource->wait();
  });
}

void upload(Buffer to, size_t offset, const void *from, size_t bytes) {
  copy_and_wait(static_cast<char *>(to) + offset, from, bytes);
}

void download(void *to, Buffer from, size_t offset, size_t bytes) {
  copy_and_wait(to, static_cast<char *>(from) + offset, bytes);
}

void launch(const Launch *launch) {
  guarded([&] { flat_launch(launch); });
}

void wait_for_device() {
  guarded([] { resource->wait(); });
}

void *address(Buffer buffer) { return buffer; }

} // namespace

#ifndef __HIP_DEVICE_COMPILE__
const Model tealeaf_model = {open_device, close_device,    allocate, release, upload, download,
                             launch,      wait_for_device, address,  nullptr, nullptr};
#endif
