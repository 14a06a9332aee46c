/* The stdpar model: C++17's parallel algorithms, over indices, on the host. It is built outside
 * TeaLeaf's tree, from the installed headers alone. */
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <execution>
#include <functional>
#include <memory>
#include <numeric>
#include <vector>

#ifdef WITH_TBB
#include <tbb/global_control.h>
#endif

#include "src/models/common/guarded.hpp"
#include "src/models/processor.h"

namespace {

/* A process may open a model several times, so each opening has one of these. */
struct State {
  std::vector<Index> indices; /* 0, 1, 2 and so on, since C++17 has no iterator that counts */
#ifdef WITH_TBB
  std::unique_ptr<tbb::global_control> thread_limit; /* or each rank would take every core */
#endif
};

State *&state_of(Backend *backend) { return *static_cast<State **>(backend->state); }

/* An index stands for a strip of many cells, so the indirect call costs little. As a template, the
 * algorithm would be compiled again for every kernel. */
void for_each_index(Backend *backend, Index count, const std::function<void(Index)> &body) {
  std::vector<Index> &indices = state_of(backend)->indices;
  if (static_cast<Index>(indices.size()) < count) {
    indices.resize(count);
    std::iota(indices.begin(), indices.end(), Index{0});
  }
  std::for_each_n(std::execution::par, indices.begin(), count, std::cref(body));
}

} // namespace

/* From this one loop, flat_launch.h makes the launch of every kernel. It adds up sums in a fixed
 * order, which std::transform_reduce would not. */
#define ON_GPU false
#define FOR_EACH(count, ...) for_each_index(backend, count, [=](Index n) { __VA_ARGS__ });
#include "src/models/common/flat_launch.h"

namespace {

const char *open_device(Backend *backend, DeviceRequest request) {
  if (request.device > 0)
    return "its only device is number 0, the host";
  DeviceInfo *info = &backend->info;
  info->threads = 1;
  guarded(backend, [&] {
    state_of(backend) = new State;
#ifdef WITH_TBB
    info->threads = request.threads;
    state_of(backend)->thread_limit = std::make_unique<tbb::global_control>(
        tbb::global_control::max_allowed_parallelism, request.threads);
#endif
  });
  name_processor(info->name, sizeof info->name);
  snprintf(info->compiler, sizeof info->compiler, "%s", COMPILER_NAME);
  info->device_count = 1;
  info->shares_host_memory = true;
  return nullptr;
}

void close_device(Backend *backend) {
  release_partial_sums(backend);
  delete state_of(backend);
}

Buffer allocate(Backend *, size_t bytes) {
  void *memory = nullptr;
  return posix_memalign(&memory, 128, bytes) == 0 ? memory : nullptr;
}

void release(Backend *, Buffer buffer) { free(buffer); }

void upload(Backend *, Buffer to, size_t offset, const void *from, size_t bytes) {
  memcpy(static_cast<char *>(to) + offset, from, bytes);
}

void download(Backend *, void *to, Buffer from, size_t offset, size_t bytes) {
  memcpy(to, static_cast<char *>(from) + offset, bytes);
}

void launch(Backend *backend, const Launch *launch) {
  guarded(backend, [&] { flat_launch(backend, launch); });
}

constexpr Model describe_model() {
  Model model = {};
  model.state_bytes = sizeof(void *);
  model.open = open_device;
  model.close = close_device;
  model.allocate = allocate;
  model.release = release;
  model.upload = upload;
  model.download = download;
  model.launch = launch;
  model.wait = [](Backend *) {}; /* an algorithm has finished when it returns */
  return model;
}

} // namespace

const Model tealeaf_model = describe_model();
