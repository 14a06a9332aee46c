/* The opencl model. It needs OpenCL 1.2, and builds kernels.cl for the device when it opens. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

#include "src/models/common/plan.h"
#include "src/models/processor.h"

_Static_assert(MOST_FIELDS == 7, "kernels.cl has an argument for each field");

extern const char OPENCL_SOURCE[];

#define OPENCL_ENTRY(name, sums, bytes, call) {"run_" #name, sums, NULL},
static struct {
  const char *name;
  int sum_count;
  cl_kernel handle;
} kernels[] = {KERNELS(OPENCL_ENTRY)};
enum { PORTABLE_COUNT = sizeof kernels / sizeof *kernels, MOST_PLATFORMS = 16, MOST_DEVICES = 64 };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel finish_groups;
static bool device_is_gpu;
static int group_size;

static void check(cl_int error, const char *action) {
  if (error != CL_SUCCESS)
    fail("OpenCL error %d while %s", error, action);
}

static void query(cl_device_info property, size_t size, void *value) {
  check(clGetDeviceInfo(device, property, size, value, NULL), "asking about the device");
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
static const char *explain_no_device(const char *reason) {
  cl_platform_id platforms[MOST_PLATFORMS];
  int count = find_platforms(platforms);
  const char *files = getenv("OCL_ICD_FILENAMES");
  static char text[1024];
  snprintf(text, sizeof text, "%s (OpenCL platforms: %d%s%.800s)", reason, count,
           files ? ", with OCL_ICD_FILENAMES=" : "", files ? files : "");
  return text;
}

static void build_program(void) {
  char options[64];
  snprintf(options, sizeof options, "-cl-std=CL1.2 -w -DON_GPU=%d -DITEMS=%d", device_is_gpu,
           group_size);
  cl_int error;
  const char *source = OPENCL_SOURCE;
  program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
  check(error, "loading the kernels");
  error = clBuildProgram(program, 1, &device, options, NULL, NULL);
  if (error == CL_BUILD_PROGRAM_FAILURE) {
    size_t size = 0;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
      clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    fail("the device's compiler refused the kernels:\n%.2000s", log ? log : "");
    free(log);
  }
  check(error, "building the kernels");
  for (int n = 0; n < PORTABLE_COUNT; n++) {
    kernels[n].handle = clCreateKernel(program, kernels[n].name, &error);
    check(error, "creating a kernel");
  }
  finish_groups = clCreateKernel(program, "finish_groups", &error);
  check(error, "creating a kernel");
}

static void describe_device(DeviceInfo *info) {
  cl_uint units;
  cl_ulong bytes;
  char version[sizeof info->name];
  query(CL_DEVICE_NAME, sizeof info->name, info->name);
  query(CL_DEVICE_VERSION, sizeof version, version);
  query(CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units);
  query(CL_DEVICE_GLOBAL_MEM_SIZE, sizeof bytes, &bytes);
  snprintf(info->compiler, sizeof info->compiler, "%.127s", version);
  info->threads = device_is_gpu ? 1 : (int)units;
  info->free_bytes = device_is_gpu ? bytes : 0;
  info->is_asynchronous = true;
  info->prefers_classic_cg = !device_is_gpu;
}

/* The CPU runtimes of PoCL, old and new, and of Intel would take every core for each rank. */
static void limit_cpu_threads(int threads) {
  char text[16];
  snprintf(text, sizeof text, "%d", threads);
  setenv("POCL_MAX_PTHREAD_COUNT", text, 0);
  setenv("POCL_CPU_MAX_CU_COUNT", text, 0);
  setenv("DPCPP_CPU_NUM_CUS", text, 0);
}

static const char *open_device(DeviceRequest request, DeviceInfo *info, ModelFailure on_failure) {
  fail = on_failure;
  device_is_gpu = request.device != DEVICE_CPU;
  limit_cpu_threads(request.threads);
  cl_device_id devices[MOST_DEVICES];
  int count = find_devices(device_is_gpu ? GPUS : CL_DEVICE_TYPE_CPU, devices);
  if (count == 0)
    return explain_no_device(device_is_gpu ? NO_GPU_MESSAGE : "it finds no CPU device");
  /* Several CPU devices are the same cores under different runtimes. */
  info->device_count = device_is_gpu ? count : 1;
  info->number = requested_device(request, info->device_count, device_is_gpu ? gpu_has_name : NULL);
  if (info->number < 0)
    return NO_SUCH_GPU;
  info->is_gpu = device_is_gpu;
  device = devices[info->number];
  cl_device_fp_config doubles = 0;
  clGetDeviceInfo(device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL);
  if (!doubles)
    return "the device has no double precision (FP64)";

  cl_int error;
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
  check(error, "creating a context");
  queue = clCreateCommandQueue(context, device, 0, &error);
  check(error, "creating a queue");
  group_size = device_is_gpu ? GROUP_SIZE : 1;
  build_program();
  describe_device(info);
  return NULL;
}

static void close_device(void) {
  release_partial_sums();
  for (int n = 0; n < PORTABLE_COUNT; n++)
    clReleaseKernel(kernels[n].handle);
  clReleaseKernel(finish_groups);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

/* A buffer gets its memory only when it is first used, so use it. */
static Buffer allocate(size_t bytes) {
  const char zero = 0;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
  if (buffer &&
      clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 1, &zero, 0, NULL, NULL) != CL_SUCCESS) {
    clReleaseMemObject(buffer);
    return NULL;
  }
  return buffer;
}

static void release(Buffer buffer) { check(clReleaseMemObject(buffer), "freeing a buffer"); }

static void upload(Buffer to, size_t offset, const void *from, size_t bytes) {
  check(clEnqueueWriteBuffer(queue, to, CL_TRUE, offset, bytes, from, 0, NULL, NULL),
        "copying to the device");
}

static void download(void *to, Buffer from, size_t offset, size_t bytes) {
  check(clEnqueueReadBuffer(queue, from, CL_TRUE, offset, bytes, to, 0, NULL, NULL),
        "copying from the device");
}

static void set_argument(cl_kernel kernel, int number, size_t size, const void *value) {
  check(clSetKernelArg(kernel, number, size, value), "setting a kernel's argument");
}
#define SET_ARGUMENT(kernel, number, value) set_argument(kernel, number, sizeof(value), &(value))

static void enqueue(cl_kernel kernel, Index groups) {
  const size_t local = group_size, global = groups * local;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL),
        "launching a kernel");
}

static void launch(const Launch *launch) {
  cl_kernel kernel = kernels[launch->kernel].handle;
  const int sum_count = kernels[launch->kernel].sum_count;
  const Strips strips = strips_of(launch->parameters.box, device_is_gpu);
  const Index groups = groups_of(strips, group_size);
  Buffer partial = reserve_partial_sums(sum_count * groups);
  SET_ARGUMENT(kernel, 0, launch->parameters);
  SET_ARGUMENT(kernel, 1, strips);
  SET_ARGUMENT(kernel, 2, launch->scalars);
  SET_ARGUMENT(kernel, 3, partial);
  for (int n = 0; n < MOST_FIELDS; n++)
    SET_ARGUMENT(kernel, 4 + n, launch->fields[n]);
  enqueue(kernel, groups);
  if (sum_count == 0)
    return;
  SET_ARGUMENT(finish_groups, 0, partial);
  SET_ARGUMENT(finish_groups, 1, groups);
  SET_ARGUMENT(finish_groups, 2, sum_count);
  SET_ARGUMENT(finish_groups, 3, launch->parameters.finish);
  SET_ARGUMENT(finish_groups, 4, launch->scalars);
  enqueue(finish_groups, 1);
}

static void wait_for_device(void) { check(clFinish(queue), "waiting for the device"); }

/* A buffer is a handle, with no address to give to MPI. */
const Model tealeaf_model = {.open = open_device,
                             .close = close_device,
                             .allocate = allocate,
                             .release = release,
                             .upload = upload,
                             .download = download,
                             .launch = launch,
                             .wait = wait_for_device};
