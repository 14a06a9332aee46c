/* The omp-target model: OpenMP's target directives, and device memory from its API. */
#include <omp.h>

#include "src/models/common/host_memory.h"
#include "src/models/common/plan.h"
#include "src/models/omp-target/nvidia.h"
#include "src/models/processor.h"

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define DIRECTIVE(...) PRAGMA(omp __VA_ARGS__)

typedef struct {
  int device; /* OpenMP's number for it */
  size_t stagger;
} State;

static int device_of(const Backend *backend) { return ((const State *)backend->state)->device; }

#define ACROSS_GROUPS(count, input)                                                                \
  const int teams = 1 + ((count)-1) * backend->info.is_gpu, device = device_of(backend);           \
  const int threads = backend->info.is_gpu ? GROUP_SIZE : backend->info.threads;                   \
  DIRECTIVE(target teams distribute device(device) num_teams(teams) thread_limit(threads)          \
                is_device_ptr(partial, state) defaultmap(to                                        \
                                                         : aggregate))
#define ACROSS_LANES DIRECTIVE(parallel for)
#include "src/models/common/directive_launch.h"

#pragma omp declare target
int gpu_answer(void) { return 1; }
#pragma omp declare variant(gpu_answer) match(device = {kind(gpu)})
int runs_on_gpu(void) { return 0; }
#pragma omp end declare target

/* Only code on the device can tell: a runtime may list the host's cores as devices, or quietly run
 * a region on the host. */
static bool is_gpu(int number) {
  int answer = 0;
#pragma omp target device(number) map(from : answer)
  answer = runs_on_gpu();
  return answer;
}

/* Runtimes list GPUs first. Asking one starts it up, so the search begins at the other end. */
static int count_gpus(int devices) {
  while (devices > 0 && !is_gpu(devices - 1))
    devices--;
  return devices;
}

static const char *open_device(Backend *backend, DeviceRequest request) {
  DeviceInfo *info = &backend->info;
  int *device = &((State *)backend->state)->device;
  const int devices = omp_get_num_devices(), gpus = count_gpus(devices);
  if (request.device != DEVICE_CPU) {
    if (gpus == 0)
      return NO_GPU_MESSAGE;
    *device = info->number = requested_device(request, gpus, NULL);
    if (*device < 0 || !is_gpu(*device))
      return NO_SUCH_GPU;
    snprintf(info->name, sizeof info->name, "OpenMP GPU %d", *device);
    info->is_gpu = true;
    consult_nvidia_driver(reserve_partial_sums(backend, 1), info);
  } else {
    /* A host device, if there is one, keeps its data apart as a GPU does. */
    *device = gpus < devices ? gpus : omp_get_initial_device();
    name_processor(info->name, sizeof info->name);
    info->shares_host_memory = gpus == devices;
  }
  snprintf(info->compiler, sizeof info->compiler, "%s", COMPILER_NAME);
  info->device_count = info->is_gpu ? gpus : 1;
  info->threads = info->is_gpu ? 1 : request.threads;
  return NULL;
}

static Buffer allocate(Backend *backend, size_t bytes) {
  if (!backend->info.is_gpu)
    return allocate_on_host(&((State *)backend->state)->stagger, bytes);
  return omp_target_alloc(bytes, device_of(backend));
}

static void release(Backend *backend, Buffer buffer) {
  backend->info.is_gpu ? omp_target_free(buffer, device_of(backend)) : release_on_host(buffer);
}

static void upload(Backend *backend, Buffer to, size_t offset, const void *from, size_t bytes) {
  if (omp_target_memcpy(to, (void *)from, bytes, offset, 0, device_of(backend),
                        omp_get_initial_device()) != 0)
    REPORT_FAULT(backend, "a copy of %zu bytes to the device failed", bytes);
}

static void download(Backend *backend, void *to, Buffer from, size_t offset, size_t bytes) {
  if (omp_target_memcpy(to, from, bytes, 0, offset, omp_get_initial_device(), device_of(backend)) !=
      0)
    REPORT_FAULT(backend, "a copy of %zu bytes from the device failed", bytes);
}

const Model tealeaf_model = {.state_bytes = sizeof(State),
                             .open = open_device,
                             .close = release_partial_sums,
                             .allocate = allocate,
                             .release = release,
                             .upload = upload,
                             .download = download,
                             .launch = directive_launch,
                             .wait = wait_for_nothing};
