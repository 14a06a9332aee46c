/* The opencl model. It needs OpenCL 1.2. It builds each kernel of kernels.cl when that is first
 * launched, since a run uses few of them. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/clock.h"
#include "src/models/common/host_memory.h"
#include "src/models/common/plan.h"
#include "src/models/processor.h"

/* The text that all kernels share, and then each one's own, in the order of KERNEL_NAMES. */
extern const char *const OPENCL_TEXTS[];

#define OPENCL_NAME(name, ...) "run_" #name,
static const char *const KERNEL_NAMES[] = {COPIES(OPENCL_NAME) "finish_groups"};
enum { NAME_COUNT = sizeof KERNEL_NAMES / sizeof *KERNEL_NAMES, FINISH_GROUPS = NAME_COUNT - 1 };
enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64 };

typedef struct {
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
  cl_kernel kernels[NAME_COUNT]; /* NULL until it is built */
  int group_size;
  size_t stagger;
} State;

static State *state_of(const Backend *backend) { return backend->state; }

static bool check(Backend *backend, cl_int error, const char *action) {
  if (error != CL_SUCCESS)
    REPORT_FAULT(backend, "OpenCL error %d while %s", error, action);
  return !*backend->fault;
}

static void query(Backend *backend, cl_device_info property, size_t size, void *value) {
  check(backend, clGetDeviceInfo(state_of(backend)->device, property, size, value, NULL),
        "asking about the device");
}

static int find_platforms(cl_platform_id platforms[MOST_PLATFORMS]) {
  cl_uint count = 0;
  cl_int error = clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
  return error == CL_SUCCESS ? min_int((int)count, MOST_PLATFORMS) : 0;
}

/* Those of every platform, in one list. */
static int find_devices(cl_device_type type, cl_device_id devices[MOST_DEVICES]) {
  cl_platform_id platforms[MOST_PLATFORMS];
  int platform_count = find_platforms(platforms), count = 0;
  cl_uint found;
  for (int n = 0; n < platform_count && count < MOST_DEVICES; n++)
    if (clGetDeviceIDs(platforms[n], type, MOST_DEVICES - count, devices + count, &found) ==
        CL_SUCCESS)
      count = min_int(count + (int)found, MOST_DEVICES);
  return count;
}

static const cl_device_type GPUS = CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR;

static bool gpu_has_name(int number, const char *text) {
  cl_device_id devices[MOST_DEVICES];
  char name[256];
  return number < find_devices(GPUS, devices) &&
         clGetDeviceInfo(devices[number], CL_DEVICE_NAME, sizeof name, name, NULL) == CL_SUCCESS &&
         strcasestr(name, text);
}

/* A missing device is mostly a missing platform, and mpirun may have cut their list short. */
static const char *explain_no_device(Backend *backend, const char *reason) {
  cl_platform_id platforms[MOST_PLATFORMS];
  const char *files = getenv("OCL_ICD_FILENAMES");
  REPORT_FAULT(backend, "%s (OpenCL platforms: %d%s%.800s)", reason, find_platforms(platforms),
               files ? ", with OCL_ICD_FILENAMES=" : "", files ? files : "");
  return backend->fault;
}

static void report_build_log(Backend *backend, cl_program program, const char *name) {
  cl_device_id device = state_of(backend)->device;
  size_t size = 0;
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char *log = calloc(size + 1, 1);
  if (log)
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  REPORT_FAULT(backend, "the device's compiler refused %.60s:\n%.1900s", name, log ? log : "");
  free(log);
}

/* NULL, with a fault, if it cannot be built. */
static cl_kernel built_kernel(Backend *backend, int number) {
  State *state = state_of(backend);
  if (state->kernels[number])
    return state->kernels[number];
  check(backend, clFinish(state->queue), "waiting"); /* so that no work hides in the time taken */
  const double began = seconds_now();
  char options[64];
  snprintf(options, sizeof options, "-cl-std=CL1.2 -w -DON_GPU=%d -DITEMS=%d", backend->info.is_gpu,
           state->group_size);
  cl_int error;
  const char *texts[] = {OPENCL_TEXTS[0], OPENCL_TEXTS[1 + number]};
  cl_program program = clCreateProgramWithSource(state->context, 2, texts, NULL, &error);
  if (error == CL_SUCCESS)
    error = clBuildProgram(program, 1, &state->device, options, NULL, NULL);
  if (error == CL_BUILD_PROGRAM_FAILURE)
    report_build_log(backend, program, KERNEL_NAMES[number]);
  if (error == CL_SUCCESS)
    state->kernels[number] = clCreateKernel(program, KERNEL_NAMES[number], &error);
  if (program)
    clReleaseProgram(program); /* its kernel keeps it alive */
  backend->seconds_building += seconds_now() - began;
  check(backend, error, "building a kernel");
  return state->kernels[number];
}

static void describe_device(Backend *backend) {
  DeviceInfo *info = &backend->info;
  cl_uint units = 1;
  cl_ulong bytes = 0;
  char version[sizeof info->name] = "";
  query(backend, CL_DEVICE_NAME, sizeof info->name, info->name);
  query(backend, CL_DEVICE_VERSION, sizeof version, version);
  query(backend, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units);
  query(backend, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof bytes, &bytes);
  snprintf(info->compiler, sizeof info->compiler, "%.127s", version);
  info->threads = info->is_gpu ? 1 : (int)units;
  info->free_bytes = info->is_gpu ? bytes : 0;
  info->is_asynchronous = info->buffers_are_handles = true;
}

/* The CPU runtimes of PoCL, old and new, and of Intel would take every core for each rank. */
static void limit_cpu_threads(int threads) {
  char text[16];
  snprintf(text, sizeof text, "%d", threads);
  setenv("POCL_MAX_PTHREAD_COUNT", text, 0);
  setenv("POCL_CPU_MAX_CU_COUNT", text, 0);
  setenv("DPCPP_CPU_NUM_CUS", text, 0);
}

static const char *open_device(Backend *backend, DeviceRequest request) {
  State *state = state_of(backend);
  DeviceInfo *info = &backend->info;
  const bool device_is_gpu = request.device != DEVICE_CPU;
  limit_cpu_threads(request.threads);
  cl_device_id devices[MOST_DEVICES];
  int count = find_devices(device_is_gpu ? GPUS : CL_DEVICE_TYPE_CPU, devices);
  if (count == 0)
    return explain_no_device(backend, device_is_gpu ? NO_GPU_MESSAGE : "it finds no CPU device");
  /* Several CPU devices are the same cores under different runtimes. */
  info->device_count = device_is_gpu ? count : 1;
  info->number = requested_device(request, info->device_count, device_is_gpu ? gpu_has_name : NULL);
  if (info->number < 0)
    return NO_SUCH_GPU;
  info->is_gpu = device_is_gpu;
  state->device = devices[info->number];
  cl_device_fp_config doubles = 0;
  clGetDeviceInfo(state->device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL);
  if (!doubles)
    return "the device has no double precision (FP64)";

  cl_int error;
  state->context = clCreateContext(NULL, 1, &state->device, NULL, NULL, &error);
  if (error == CL_SUCCESS)
    state->queue = clCreateCommandQueue(state->context, state->device, 0, &error);
  state->group_size = device_is_gpu ? GROUP_SIZE : 1;
  /* Building one kernel shows that the device's compiler works, while another model can be had. */
  if (check(backend, error, "opening the device"))
    built_kernel(backend, FINISH_GROUPS);
  describe_device(backend);
  return NULL;
}

static void close_device(Backend *backend) {
  const State *state = state_of(backend);
  release_partial_sums(backend);
  for (int n = 0; n < NAME_COUNT; n++)
    if (state->kernels[n])
      clReleaseKernel(state->kernels[n]);
  if (backend->side_queue)
    clReleaseCommandQueue(backend->side_queue);
  if (state->queue)
    clReleaseCommandQueue(state->queue);
  if (state->context)
    clReleaseContext(state->context);
}

static void CL_CALLBACK release_host_memory(MAYBE_UNUSED cl_mem buffer, void *memory) {
  release_on_host(memory);
}

static cl_mem create_on_host(State *state, size_t bytes) {
  void *memory = allocate_on_host(&state->stagger, bytes);
  if (!memory)
    return NULL;
  cl_mem buffer =
      clCreateBuffer(state->context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, memory, NULL);
  if (buffer)
    clSetMemObjectDestructorCallback(buffer, release_host_memory, memory);
  else
    release_on_host(memory);
  return buffer;
}

/* A buffer gets its memory only when it is first used, so use it. */
static Buffer allocate(Backend *backend, size_t bytes) {
  State *state = state_of(backend);
  if (!backend->info.is_gpu)
    return create_on_host(state, bytes);
  const char zero = 0;
  cl_mem buffer = clCreateBuffer(state->context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
  if (buffer && clEnqueueWriteBuffer(state->queue, buffer, CL_TRUE, 0, 1, &zero, 0, NULL, NULL) !=
                    CL_SUCCESS) {
    clReleaseMemObject(buffer);
    return NULL;
  }
  return buffer;
}

static void release(Backend *backend, Buffer buffer) {
  check(backend, clReleaseMemObject(buffer), "freeing a buffer");
}

static void upload(Backend *backend, Buffer to, size_t offset, const void *from, size_t bytes) {
  cl_command_queue queue = state_of(backend)->queue;
  check(backend, clEnqueueWriteBuffer(queue, to, CL_TRUE, offset, bytes, from, 0, NULL, NULL),
        "copying to the device");
}

static void download(Backend *backend, void *to, Buffer from, size_t offset, size_t bytes) {
  cl_command_queue queue = state_of(backend)->queue;
  check(backend, clEnqueueReadBuffer(queue, from, CL_TRUE, offset, bytes, to, 0, NULL, NULL),
        "copying from the device");
}

static void copy_aside(Backend *backend, Buffer buffer, void *memory, size_t bytes, bool uploads) {
  const State *state = state_of(backend);
  cl_int error = clFlush(state->queue);
  if (error == CL_SUCCESS && !backend->side_queue)
    backend->side_queue = clCreateCommandQueue(state->context, state->device, 0, &error);
  cl_command_queue queue = backend->side_queue;
  if (error == CL_SUCCESS)
    error = uploads ? clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, bytes, memory, 0, NULL, NULL)
                    : clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, memory, 0, NULL, NULL);
  if (error == CL_SUCCESS) /* a blocking write need only have left the host */
    error = clFinish(queue);
  check(backend, error, "copying beside the kernels");
}

/* Sets argument `number` of `kernel`, and moves on to the next. */
#define PASS(value)                                                                                \
  check(backend, clSetKernelArg(kernel, number++, sizeof(value), &(value)),                        \
        "setting a kernel's argument")
#define PASS_MEMBER(kind, type, name)                                                              \
  check(backend, clSetKernelArg(kernel, number++, sizeof(MEMBER_##kind(type)), &arguments.name),   \
        "setting a kernel's argument");
#define PASS_OWN_ARGUMENTS(name, sums, TAKES, REAL, ...)                                           \
  case COPY_##name: {                                                                              \
    ARGUMENTS_FROM(launch, name);                                                                  \
    TAKES(PASS_MEMBER, REAL)                                                                       \
  } break;

static void enqueue(Backend *backend, cl_kernel kernel, Index groups) {
  const State *state = state_of(backend);
  const size_t local = state->group_size, global = groups * local;
  if (!*backend->fault)
    check(backend,
          clEnqueueNDRangeKernel(state->queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL),
          "launching a kernel");
}

static void launch(Backend *backend, const Launch *launch) {
  const State *state = state_of(backend);
  const int sum_count = launch->sum_count;
  const Strips strips = strips_of(launch->parameters.box, backend->info.is_gpu);
  const Index groups = groups_of(strips, state->group_size);
  Buffer partial = reserve_partial_sums(backend, sum_count * groups);
  cl_kernel kernel = built_kernel(backend, launch->copy);
  if (!kernel)
    return;
  cl_uint number = 0;
  PASS(launch->parameters);
  PASS(strips);
  PASS(launch->solver_state);
  PASS(partial);
  switch (launch->copy) {
    COPIES(PASS_OWN_ARGUMENTS)
  default:
    break;
  }
  enqueue(backend, kernel, groups);
  if (sum_count == 0)
    return;
  kernel = state->kernels[FINISH_GROUPS];
  number = 0;
  PASS(partial);
  PASS(groups);
  PASS(sum_count);
  PASS(launch->parameters.finish);
  PASS(launch->solver_state);
  enqueue(backend, kernel, 1);
}

static void wait_for_device(Backend *backend) {
  check(backend, clFinish(state_of(backend)->queue), "waiting for the device");
}

const AutoOffer tealeaf_auto_offer = {PREFER_ANY_GPU, true, ANY_GPU_FILES};

const Model tealeaf_model = {.state_bytes = sizeof(State),
                             .open = open_device,
                             .close = close_device,
                             .allocate = allocate,
                             .release = release,
                             .upload = upload,
                             .download = download,
                             .launch = launch,
                             .wait = wait_for_device,
                             .copy_aside = copy_aside};
