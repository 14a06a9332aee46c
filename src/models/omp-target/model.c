/* The omp-target model: OpenMP's target directives, and device memory from its API. */
#include <omp.h>

#include "src/models/common/plan.h"
#include "src/models/omp-target/nvidia.h"
#include "src/models/processor.h"

static int device, host_threads;
static bool device_is_gpu;

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define DIRECTIVE(...) PRAGMA(omp __VA_ARGS__)

static int teams_for(int groups) { return device_is_gpu ? groups : 1; }
static int team_threads(void) { return device_is_gpu ? GROUP_SIZE : host_threads; }

#define ACROSS_GROUPS(count, input)                                                                \
  DIRECTIVE(target teams distribute device(device) num_teams(teams_for(count)) thread_limit(       \
      team_threads()) is_device_ptr(partial, scalars) defaultmap(to                                \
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

static const char *open_device(DeviceRequest request, DeviceInfo *info, ModelFailure on_failure) {
  fail = on_failure;
  const int devices = omp_get_num_devices(), gpus = count_gpus(devices);
  device_is_gpu = request.device != DEVICE_CPU;
  host_threads = request.threads;
  if (device_is_gpu) {
    if (gpus == 0)
      return NO_GPU_MESSAGE;
    device = info->number = requested_device(request, gpus, NULL);
    if (device < 0 || !is_gpu(device))
      return NO_SUCH_GPU;
    snprintf(info->name, sizeof info->name, "OpenMP GPU %d", device);
    consult_nvidia_driver(reserve_partial_sums(1), info);
  } else {
    /* A host device, if there is one, keeps its data apart as a GPU does. */
    device = gpus < devices ? gpus : omp_get_initial_device();
    name_processor(info->name, sizeof info->name);
    info->shares_host_memory = gpus == devices;
  }
  snprintf(info->compiler, sizeof info->compiler, "%s", COMPILER_NAME);
  info->device_count = device_is_gpu ? gpus : 1;
  info->threads = device_is_gpu ? 1 : host_threads;
  info->is_gpu = device_is_gpu;
  return NULL;
}

static Buffer allocate(size_t bytes) { return omp_target_alloc(bytes, device); }

static void release(Buffer buffer) { omp_target_free(buffer, device); }

static void upload(Buffer to, size_t offset, const void *from, size_t bytes) {
  if (omp_target_memcpy(to, (void *)from, bytes, offset, 0, device, omp_get_initial_device()) != 0)
    fail("a copy of %zu bytes to the device failed", bytes);
}

static void download(void *to, Buffer from, size_t offset, size_t bytes) {
  if (omp_target_memcpy(to, from, bytes, 0, offset, omp_get_initial_device(), device) != 0)
    fail("a copy of %zu bytes from the device failed", bytes);
}

const Model tealeaf_model = {.open = open_device,
                             .close = release_partial_sums,
                             .allocate = allocate,
                             .release = release,
                             .upload = upload,
                             .download = download,
                             .launch = directive_launch,
                             .wait = wait_for_nothing,
                             .address = address};
