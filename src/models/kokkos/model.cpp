/* The kokkos model: Views and parallel_for on the default execution space, behind a C interface. */
#include <Kokkos_Core.hpp>

#include "src/models/common/backend_device.hpp"
#include "src/models/common/guarded.hpp"

using Space = Kokkos::DefaultExecutionSpace;
using Range =
    Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>, Kokkos::LaunchBounds<GROUP_SIZE>>;
using Bytes = Kokkos::View<char *, Space>;
using HostBytes = Kokkos::View<char *, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

static_assert(BACKEND_IS_GPU !=
                  bool(Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible),
              "Kokkos's default execution space must be the host, CUDA or HIP");

#define ON_GPU BACKEND_IS_GPU
#define FOR_EACH(count, ...)                                                                       \
  Kokkos::parallel_for(__func__, Range(0, count), KOKKOS_LAMBDA(Index n){__VA_ARGS__});
#include "src/models/common/flat_launch.h"

namespace {

void initialize(const DeviceInfo &info) {
#if KOKKOS_VERSION >= 30700
  Kokkos::initialize(Kokkos::InitializationSettings()
                         .set_num_threads(info.threads)
                         .set_device_id(info.number)
                         .set_disable_warnings(true));
#else
  Kokkos::initialize(Kokkos::InitArguments(info.threads, -1, info.number, true));
#endif
}

const char *open_device(DeviceRequest request, DeviceInfo *info, ModelFailure on_failure) {
  fail = on_failure;
  return refusal_of([&]() -> const char * {
    if (const char *refusal = choose_backend_device(request, info))
      return refusal;
    initialize(*info);
    if (!info->is_gpu)
      info->threads = Space().concurrency();
    snprintf(info->compiler, sizeof info->compiler, "%s, Kokkos %d.%d.%d (%s)", COMPILER_NAME,
             KOKKOS_VERSION / 10000, KOKKOS_VERSION / 100 % 100, KOKKOS_VERSION % 100,
             Space::name());
    return nullptr;
  });
}

void close_device() {
  release_partial_sums();
  guarded([] { Kokkos::finalize(); });
}

Buffer allocate(size_t bytes) {
  try {
    return new Bytes(Kokkos::view_alloc(Kokkos::WithoutInitializing, "buffer"), bytes);
  } catch (const std::exception &) {
    forget_backend_error();
    return nullptr;
  }
}

void release(Buffer buffer) { delete static_cast<Bytes *>(buffer); }

auto part_of(Buffer buffer, size_t offset, size_t bytes) {
  return Kokkos::subview(*static_cast<Bytes *>(buffer), std::make_pair(offset, offset + bytes));
}

void upload(Buffer to, size_t offset, const void *from, size_t bytes) {
  HostBytes::const_type source(static_cast<const char *>(from), bytes);
  guarded([&] { Kokkos::deep_copy(part_of(to, offset, bytes), source); });
}

void download(void *to, Buffer from, size_t offset, size_t bytes) {
  HostBytes target(static_cast<char *>(to), bytes);
  guarded([&] { Kokkos::deep_copy(target, part_of(from, offset, bytes)); });
}

void launch(const Launch *launch) {
  guarded([&] { flat_launch(launch); });
}

void wait_for_device() {
  guarded([] { Kokkos::fence(); });
}

void *address(Buffer buffer) { return static_cast<Bytes *>(buffer)->data(); }

} // namespace

#ifndef __HIP_DEVICE_COMPILE__
const Model tealeaf_model = {open_device, close_device,    allocate, release, upload, download,
                             launch,      wait_for_device, address,  nullptr, nullptr};
#endif
