/* The kokkos model: parallel_for and deep_copy on the default execution space. */
#include <Kokkos_Core.hpp>
#include <cstdlib>

#include "src/models/common/backend_device.hpp"
#include "src/models/common/guarded.hpp"

using Space = Kokkos::DefaultExecutionSpace;
using Range =
    Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>, Kokkos::LaunchBounds<GROUP_SIZE>>;
using Bytes = Kokkos::View<char *, Space, Kokkos::MemoryUnmanaged>;
using HostBytes = Kokkos::View<char *, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

static_assert(BACKEND_IS_GPU !=
                  bool(Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible),
              "Kokkos's default execution space must be the host, CUDA or HIP");

#define ON_GPU BACKEND_IS_GPU
#define FOR_EACH(count, ...)                                                                       \
  Kokkos::parallel_for(__func__, Range(0, count), KOKKOS_LAMBDA(Index n){__VA_ARGS__});
#include "src/models/common/flat_launch.h"

namespace {

/* Kokkos starts once in a process, and on one device, whose number this returns. */
int initialize(const DeviceInfo &info) {
  if (Kokkos::is_initialized()) /* by a caller that shares the library */
    return info.number;
#if KOKKOS_VERSION >= 30700
  Kokkos::initialize(Kokkos::InitializationSettings()
                         .set_num_threads(info.threads)
                         .set_device_id(info.number)
                         .set_disable_warnings(true));
#else
  Kokkos::initialize(Kokkos::InitArguments(info.threads, -1, info.number, true));
#endif
  std::atexit([] { Kokkos::finalize(); });
  return info.number;
}

const char *open_device(Backend *backend, DeviceRequest request) {
  DeviceInfo *info = &backend->info;
  if (const char *refusal = choose_backend_device(request, info))
    return refusal;
  guarded(backend, [&] {
    static const int number = initialize(*info);
    if (number != info->number)
      REPORT_FAULT(backend, "this process has already started Kokkos on device %d", number);
    if (!info->is_gpu)
      info->threads = Space().concurrency();
    snprintf(info->compiler, sizeof info->compiler, "%s, Kokkos %d.%d.%d (%s)", COMPILER_NAME,
             KOKKOS_VERSION / 10000, KOKKOS_VERSION / 100 % 100, KOKKOS_VERSION % 100,
             Space::name());
  });
  return nullptr;
}

Buffer allocate(Backend *backend, size_t bytes) {
  if (!BACKEND_IS_GPU)
    return allocate_host_buffer(backend, bytes);
  try {
    return Kokkos::kokkos_malloc<Space::memory_space>("buffer", bytes);
  } catch (const std::exception &) {
    forget_backend_error();
    return nullptr;
  }
}

void release(Backend *backend, Buffer buffer) {
  if (!BACKEND_IS_GPU)
    return release_on_host(buffer);
  guarded(backend, [&] { Kokkos::kokkos_free<Space::memory_space>(buffer); });
}

void upload(Backend *backend, Buffer to, size_t offset, const void *from, size_t bytes) {
  HostBytes::const_type source(static_cast<const char *>(from), bytes);
  guarded(backend,
          [&] { Kokkos::deep_copy(Bytes(static_cast<char *>(to) + offset, bytes), source); });
}

void download(Backend *backend, void *to, Buffer from, size_t offset, size_t bytes) {
  HostBytes target(static_cast<char *>(to), bytes);
  guarded(backend,
          [&] { Kokkos::deep_copy(target, Bytes(static_cast<char *>(from) + offset, bytes)); });
}

void launch(Backend *backend, const Launch *launch) {
  guarded(backend, [&] { flat_launch(backend, launch); });
}

void wait_for_device(Backend *backend) {
  guarded(backend, [] { Kokkos::fence(); });
}

#if defined(TEALEAF_CUDA)
cudaStream_t launch_stream() { return Space().cuda_stream(); }
#elif defined(TEALEAF_HIP)
hipStream_t launch_stream() { return Space().hip_stream(); }
#endif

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
                             enter_backend_device,
                             BACKEND_EXTRAS(launch_stream)};
#endif
