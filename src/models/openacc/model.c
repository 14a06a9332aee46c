/* The openacc model: parallel loops, and device memory from OpenACC's API. */
#include <openacc.h>
#include <string.h>

#include "src/models/common/host_memory.h"
#include "src/models/common/plan.h"
#include "src/models/processor.h"

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

#define ACROSS_GROUPS(count, input)                                                                \
  PRAGMA(acc parallel loop gang num_gangs(count) vector_length(GROUP_SIZE)                         \
             deviceptr(partial, state) copyin(input))
#define ACROSS_LANES PRAGMA(acc loop vector)
#include "src/models/common/directive_launch.h"

/* Only code on the device can tell where it runs. */
static bool runs_on_gpu(void) {
  int answer = 0;
#pragma acc parallel num_gangs(1) copyout(answer)
  answer = acc_on_device(acc_device_not_host);
  return answer;
}

static size_t free_gpu_bytes(void) {
  const acc_device_t type = acc_get_device_type();
  return acc_get_property(acc_get_device_num(type), type, acc_property_free_memory);
}

static bool gpu_has_name(int device, const char *text) {
  const char *name = acc_get_property_string(device, acc_get_device_type(), acc_property_name);
  return name && strcasestr(name, text);
}

static const char *open_gpu(DeviceRequest request, DeviceInfo *info) {
#ifdef TEALEAF_HOST_ONLY
  return "it was built for no GPU (see OPENACC_ARCH); --device cpu runs it on the host";
#endif
  info->device_count = acc_get_num_devices(acc_device_not_host);
  if (info->device_count < 1)
    return NO_GPU_MESSAGE;
  info->number = requested_device(request, info->device_count, gpu_has_name);
  if (info->number < 0)
    return NO_SUCH_GPU;
  acc_set_device_num(info->number, acc_device_not_host);
  if (!runs_on_gpu())
    return "it has no code for this GPU";
  const char *name =
      acc_get_property_string(info->number, acc_get_device_type(), acc_property_name);
  snprintf(info->name, sizeof info->name, "%s", name ? name : "OpenACC GPU");
  info->free_bytes = free_gpu_bytes();
  info->is_gpu = true;
  return NULL;
}

static const char *open_host(DeviceInfo *info) {
  acc_set_device_type(acc_device_host);
  if (runs_on_gpu())
    return "it was built to run only on a GPU";
  name_processor(info->name, sizeof info->name);
  info->device_count = 1;
  info->shares_host_memory = true;
  return NULL;
}

static const char *open_device(Backend *backend, DeviceRequest request) {
  DeviceInfo *info = &backend->info;
  snprintf(info->compiler, sizeof info->compiler, "%s", COMPILER_NAME);
  info->threads = 1;
  return request.device != DEVICE_CPU ? open_gpu(request, info) : open_host(info);
}

static void enter(Backend *backend) {
  if (backend->info.is_gpu)
    acc_set_device_num(backend->info.number, acc_device_not_host);
  else
    acc_set_device_type(acc_device_host);
}

/* gcc's acc_malloc ends the program if there is no room, so ask first. */
static Buffer allocate(Backend *backend, size_t bytes) {
  enum { GPU_PAGE_BYTES = 2 << 20 };
  if (!backend->info.is_gpu)
    return allocate_on_host(backend->state, bytes);
  return bytes + GPU_PAGE_BYTES <= free_gpu_bytes() ? acc_malloc(bytes) : NULL;
}

static void release(Backend *backend, Buffer buffer) {
  backend->info.is_gpu ? acc_free(buffer) : release_on_host(buffer);
}

static void upload(Backend *backend, Buffer to, size_t offset, const void *from, size_t bytes) {
  (void)backend;
  acc_memcpy_to_device((char *)to + offset, (void *)from, bytes);
}

static void download(Backend *backend, void *to, Buffer from, size_t offset, size_t bytes) {
  (void)backend;
  acc_memcpy_from_device(to, (char *)from + offset, bytes);
}

const Model tealeaf_model = {.state_bytes = sizeof(size_t), /* the stagger of host buffers */
                             .open = open_device,
                             .close = release_partial_sums,
                             .allocate = allocate,
                             .release = release,
                             .upload = upload,
                             .download = download,
                             .launch = directive_launch,
                             .wait = wait_for_nothing,
                             .enter = enter};
