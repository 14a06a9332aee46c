/* The sycl model: an in-order queue and device memory. Its portable launches are over a plain
 * range, and its tuned ones run the same kernels over an nd_range, adding sums within each group.
 */
#include <sycl/sycl.hpp>

#include <cstdlib>
#include <cstring>
#include <vector>

#include "src/models/common/guarded.hpp"
#include "src/models/common/host_memory.h"
#include "src/models/processor.h"

struct State {
  sycl::queue *queue;
  bool uses_host_memory;
  size_t stagger;
};

static State &state_of(Backend *backend) { return *static_cast<State *>(backend->state); }

static sycl::queue *&queue_of(Backend *backend) { return state_of(backend).queue; }

/* A runtime chooses a range's groups among its divisors, so it is given a round number. */
template <typename Body> void for_each(Backend *backend, Index count, Body body) {
  size_t rounded = count > GROUP_SIZE ? (count + GROUP_SIZE - 1) / GROUP_SIZE * GROUP_SIZE : count;
  queue_of(backend)->parallel_for(sycl::range<1>(rounded), [=](sycl::id<1> id) {
    if (Index(id) < count)
      body(Index(id));
  });
}

#define ON_GPU backend->info.is_gpu
#define FOR_EACH(count, ...) for_each(backend, count, [=](Index n) { __VA_ARGS__ });
#include "src/models/common/flat_launch.h"

namespace {

/* Intel's runtime for CPUs vectorises across a group's items, and not along a loop. So there a
 * group shares one strip. Its last cells come after the loop, which then needs no masks. */
constexpr int CPU_LANES = 16;

template <typename Work, typename OnCell>
CELL_FUNCTION Sums share_of_strip(const Work &work, const SolverState *state, sycl::nd_item<1> item,
                                  OnCell on_cell) {
  const Scalars scalars = state->scalars;
  const Box strip = strip_at(work.parameters.box, work.strips, false, Index(item.get_group(0)));
  const int lane = int(item.get_local_id(0)), j = strip.lo[Y], k = strip.lo[Z];
  Sums sums = no_sums();
  if (scalars.progress != RUNNING)
    return sums;
  int first = strip.lo[X];
  for (; first + CPU_LANES <= strip.hi[X]; first += CPU_LANES)
    sums = sums_added(sums, on_cell(work, &scalars, first + lane, j, k));
  if (first + lane < strip.hi[X])
    sums = sums_added(sums, on_cell(work, &scalars, first + lane, j, k));
  return sums;
}

template <int SUMS> Sums group_total(sycl::nd_item<1> item, Sums sums) {
  for (int m = 0; m < SUMS; m++)
    sums.of[m] = sycl::reduce_over_group(item.get_group(), sums.of[m], sycl::plus<>());
  return sums;
}

template <int SUMS, typename Work, typename Strip, typename OnCell>
void launch_in_groups(Backend *backend, const Launch *launch, const Work work, Strip strip,
                      OnCell on_cell) {
  const bool on_gpu = backend->info.is_gpu;
  const int size = on_gpu ? GROUP_SIZE : CPU_LANES, flags = launch->parameters.finish;
  const Index groups = groups_of(work.strips, on_gpu ? GROUP_SIZE : 1);
  double *partial = reserve_partial_sums(backend, SUMS * groups);
  auto *state = static_cast<SolverState *>(launch->solver_state);
  if (!partial)
    return;
  queue_of(backend)->parallel_for(
      sycl::nd_range<1>(groups * size, size), [=](sycl::nd_item<1> item) {
        Sums total =
            group_total<SUMS>(item, on_gpu ? strip(&work, state, true, Index(item.get_global_id(0)))
                                           : share_of_strip(work, state, item, on_cell));
        if (item.get_local_id(0) == 0)
          store_partial(partial, groups, SUMS, Index(item.get_group(0)), total);
      });
  if constexpr (SUMS > 0)
    queue_of(backend)->parallel_for(sycl::nd_range<1>(size, size), [=](sycl::nd_item<1> item) {
      const auto lane = Index(item.get_local_id(0));
      Sums total =
          group_total<SUMS>(item, partial_total(partial, groups, SUMS, lane, size, groups));
      if (lane == 0)
        finish_if_running(flags, state, total);
    });
}

#define GROUP_LAUNCHER(name, sum_count, TAKES, REAL, ...)                                          \
  void grouped_##name(Backend *backend, const Launch *launch) {                                    \
    const auto strip = [](auto... given) { return strip_##name(given...); };                       \
    const auto on_cell = [](const name##_work &work, auto... given) ALWAYS_INLINE {                \
      const name##_arguments &arguments = work.arguments;                                          \
      return name##_on_cell(&work.parameters, given... TAKES(FROM_ARGUMENTS, REAL));               \
    };                                                                                             \
    guarded(backend, [&] {                                                                         \
      launch_in_groups<sum_count>(backend, launch, work_for_##name(launch, backend->info.is_gpu),  \
                                  strip, on_cell);                                                 \
    });                                                                                            \
  }
COPIES(GROUP_LAUNCHER)

#define GROUP_ENTRY(name, ...) grouped_##name,
Launcher nd_range_launcher(CopyId copy) {
  static const Launcher launchers[COPY_COUNT] = {COPIES(GROUP_ENTRY)};
  return launchers[copy];
}

/* A GPU may be offered by several back ends. Keeping to the first counts each only once. */
std::vector<sycl::device> devices_of_type(sycl::info::device_type type) {
  std::vector<sycl::device> devices;
  for (const sycl::device &device : sycl::device::get_devices(type))
    if (devices.empty() || device.get_backend() == devices[0].get_backend())
      devices.push_back(device);
  return devices;
}

bool gpu_has_name(int number, const char *text) {
  const sycl::device device = devices_of_type(sycl::info::device_type::gpu)[number];
  return strcasestr(device.get_info<sycl::info::device::name>().c_str(), text);
}

void rethrow_errors(const sycl::exception_list &errors) {
  for (const std::exception_ptr &error : errors)
    std::rethrow_exception(error);
}

const char *open_queue(Backend *backend, DeviceRequest request) {
  DeviceInfo *info = &backend->info;
  const bool device_is_gpu = request.device != DEVICE_CPU;
  /* Intel's CPU runtime would otherwise take every core for each rank. */
  setenv("DPCPP_CPU_NUM_CUS", std::to_string(request.threads).c_str(), 0);
  const auto devices =
      devices_of_type(device_is_gpu ? sycl::info::device_type::gpu : sycl::info::device_type::cpu);
  if (devices.empty())
    return device_is_gpu ? NO_GPU_MESSAGE : "it finds no CPU device";
  info->device_count = int(devices.size());
  info->number =
      requested_device(request, info->device_count, device_is_gpu ? gpu_has_name : nullptr);
  if (info->number < 0)
    return NO_SUCH_GPU;
  info->is_gpu = device_is_gpu;
  const sycl::device &device = devices[info->number];
  if (!device.has(sycl::aspect::fp64))
    return "the device has no double precision (FP64)";
  if (!device.has(sycl::aspect::usm_device_allocations))
    return "the device has no unified shared memory";
  queue_of(backend) = new sycl::queue(device, rethrow_errors, sycl::property::queue::in_order());
  state_of(backend).uses_host_memory =
      !device_is_gpu && device.has(sycl::aspect::usm_system_allocations);

  snprintf(info->name, sizeof info->name, "%s",
           device.get_info<sycl::info::device::name>().c_str());
  snprintf(info->compiler, sizeof info->compiler, "%s, SYCL %s launches", COMPILER_NAME,
           request.tuned ? "nd_range" : "range");
  info->is_asynchronous = true;
  info->prefers_classic_cg = !device_is_gpu && !request.tuned; /* range launches stay scalar */
  info->threads = device_is_gpu ? 1 : int(device.get_info<sycl::info::device::max_compute_units>());
  if (device_is_gpu)
    info->free_bytes = device.get_info<sycl::info::device::global_mem_size>();
  return nullptr;
}

const char *open_device(Backend *backend, DeviceRequest request) {
  const char *refusal = nullptr;
  guarded(backend, [&] { refusal = open_queue(backend, request); });
  return refusal;
}

void close_device(Backend *backend) {
  release_partial_sums(backend);
  delete static_cast<sycl::queue *>(backend->side_queue);
  delete queue_of(backend);
}

Buffer allocate(Backend *backend, size_t bytes) {
  if (state_of(backend).uses_host_memory)
    return allocate_on_host(&state_of(backend).stagger, bytes);
  try {
    return sycl::aligned_alloc_device(128, bytes, *queue_of(backend));
  } catch (const sycl::exception &) {
    return nullptr;
  }
}

void release(Backend *backend, Buffer buffer) {
  if (state_of(backend).uses_host_memory)
    return release_on_host(buffer);
  guarded(backend, [&] { sycl::free(buffer, *queue_of(backend)); });
}

void wait_for_device(Backend *backend) {
  guarded(backend, [&] { queue_of(backend)->wait_and_throw(); });
}

void copy_and_wait(Backend *backend, void *to, const void *from, size_t bytes) {
  guarded(backend, [&] { queue_of(backend)->memcpy(to, from, bytes).wait_and_throw(); });
}

void upload(Backend *backend, Buffer to, size_t offset, const void *from, size_t bytes) {
  copy_and_wait(backend, static_cast<char *>(to) + offset, from, bytes);
}

void download(Backend *backend, void *to, Buffer from, size_t offset, size_t bytes) {
  copy_and_wait(backend, to, static_cast<char *>(from) + offset, bytes);
}

void copy_aside(Backend *backend, Buffer buffer, void *memory, size_t bytes, bool uploads) {
  guarded(backend, [&] {
    const sycl::queue &launches = *queue_of(backend);
    if (!backend->side_queue)
      backend->side_queue = new sycl::queue(launches.get_context(), launches.get_device(),
                                            rethrow_errors, sycl::property::queue::in_order());
    static_cast<sycl::queue *>(backend->side_queue)
        ->memcpy(uploads ? buffer : memory, uploads ? memory : buffer, bytes)
        .wait_and_throw();
  });
}

void launch(Backend *backend, const Launch *launch) {
  guarded(backend, [&] { flat_launch(backend, launch); });
}

} // namespace

/* Before opencl, since MPI can use its buffers. */
const AutoOffer tealeaf_auto_offer = {PREFER_ANY_GPU + 1, true, ANY_GPU_FILES};

const Model tealeaf_model = {
    sizeof(State), open_device, close_device,    allocate, release, upload,
    download,      launch,      wait_for_device, nullptr,  nullptr, nd_range_launcher,
    copy_aside,    nullptr,     nullptr,         nullptr,  nullptr};
