/* The cuda model, and, compiled with TEALEAF_HIP, the hip model. */
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "src/box.h"
#include "src/models/cuda/choose_gpu.cuh"
#include "src/models/cuda/reduce.cuh"

namespace {

ModelFailure fail;
int multiprocessors;
#ifdef __NVCC__
bool kernels_await_earlier;
#endif
Sums *block_sums;
int64_t block_sums_room;
unsigned *blocks_done;

void check(GPU(Error_t) error) {
  if (error != GPU(Success))
    fail("%s", GPU(GetErrorString)(error));
}

/* A block takes THREADS columns of some rows: more rows where there are blocks to spare. */
constexpr int THREADS = 128, MOST_ROWS = 16, CELLS_PER_ROW = 1 << 18;

#define FIELD(n) arguments.fields[n]
#define PORTABLE_KERNEL(name, sum_count, bytes, call)                                              \
  __global__ void __launch_bounds__(THREADS) portable_##name(Arguments arguments) {                \
    await_earlier_kernels();                                                                       \
    const Scalars scalars = *arguments.scalars, *s = &scalars;                                     \
    const Parameters *p = &arguments.parameters;                                                   \
    if (s->progress != RUNNING)                                                                    \
      return;                                                                                      \
    unsigned across = (p->box.x1 - p->box.x0 + THREADS - 1) / THREADS;                             \
    int rows = arguments.block_rows;                                                               \
    int i = p->box.x0 + (int)(blockIdx.x % across * THREADS + threadIdx.x);                        \
    int first = p->box.y0 + (int)(blockIdx.x / across) * rows;                                     \
    Sums sums = no_sums();                                                                         \
    if (i < p->box.x1)                                                                             \
      for (int j = first; j < min(first + rows, p->box.y1); j++)                                   \
        sums = sums_added(sums, call);                                                             \
    finish_grid<sum_count, THREADS>(arguments, sums);                                              \
  }
KERNELS(PORTABLE_KERNEL)

#define PORTABLE_ENTRY(name, sums, bytes, call) portable_##name,
void (*const PORTABLE[])(Arguments) = {KERNELS(PORTABLE_ENTRY)};

void launch(const Launch *launch) {
  Box box = launch->parameters.box;
  int rows = (int)std::clamp<int64_t>(box_cells(box) / CELLS_PER_ROW, 1, MOST_ROWS);
  int64_t blocks = (int64_t)divide_up(box_width(box), THREADS) * divide_up(box_height(box), rows);
  enqueue(PORTABLE[launch->kernel], *launch, {blocks, THREADS, rows});
}

void make_room_for_sums(int64_t blocks) {
  if (blocks <= block_sums_room)
    return;
  check(GPU(Free)(block_sums));
  block_sums_room = 2 * blocks;
  check(GPU(Malloc)((void **)&block_sums, block_sums_room * sizeof(Sums)));
}

const char *open_device(DeviceRequest request, DeviceInfo *info, ModelFailure on_failure) {
  fail = on_failure;
  if (request.device == DEVICE_CPU)
    return "it cannot run on the CPU";
  /* Otherwise each kernel is loaded at its first launch, inside the wall clock. */
  setenv("CUDA_MODULE_LOADING", "EAGER", 0);
  if (const char *refusal = choose_gpu(request, info))
    return refusal;
  /* This fails if the model holds no code for the GPU. */
  GPU(FuncAttributes) attributes;
  GPU(Error_t) error = GPU(FuncGetAttributes)(&attributes, (const void *)PORTABLE[0]);
  if (error != GPU(Success))
    return GPU(GetErrorString)(error);

  DeviceProperties properties;
  check(GPU(GetDeviceProperties)(&properties, info->number));
  multiprocessors = properties.multiProcessorCount;
  make_room_for_sums(1 << 16);
  check(GPU(Malloc)((void **)&blocks_done, sizeof *blocks_done));
  check(GPU(Memset)(blocks_done, 0, sizeof *blocks_done));

#ifdef __NVCC__
  kernels_await_earlier = attributes.ptxVersion >= 90;
  snprintf(info->compiler, sizeof info->compiler, "nvcc %d.%d.%d", __CUDACC_VER_MAJOR__,
           __CUDACC_VER_MINOR__, __CUDACC_VER_BUILD__);
#else
  snprintf(info->compiler, sizeof info->compiler, "%s", __VERSION__);
#endif
  return nullptr;
}

void close_device() {
  check(GPU(Free)(block_sums));
  check(GPU(Free)(blocks_done));
  block_sums = nullptr;
  block_sums_room = 0;
}

Buffer allocate(size_t bytes) {
  void *memory = nullptr;
  if (GPU(Malloc)(&memory, bytes) == GPU(Success))
    return memory;
  (void)GPU(GetLastError)();
  return nullptr;
}

void release(Buffer buffer) { check(GPU(Free)(buffer)); }

void upload(Buffer to, size_t offset, const void *from, size_t bytes) {
  check(GPU(Memcpy)((char *)to + offset, from, bytes, GPU(MemcpyHostToDevice)));
}

void download(void *to, Buffer from, size_t offset, size_t bytes) {
  check(GPU(Memcpy)(to, (char *)from + offset, bytes, GPU(MemcpyDeviceToHost)));
}

void wait_for_device() { check(GPU(DeviceSynchronize)()); }

void *address(Buffer buffer) { return buffer; }

void pin(void *memory, size_t bytes) {
  check(bytes ? GPU(HostRegister)(memory, bytes, GPU(HostRegisterDefault))
              : GPU(HostUnregister)(memory));
}

} // namespace

void enqueue(void (*kernel)(Arguments), const Launch &launch, GridShape shape) {
  make_room_for_sums(shape.blocks);
  Arguments arguments = {launch.parameters, {},          (Scalars *)launch.scalars,
                         block_sums,        blocks_done, shape.block_rows};
  std::copy_n(launch.fields, MOST_FIELDS, arguments.fields);
  void *pointers[] = {&arguments};
  dim3 grid((unsigned)shape.blocks), block(shape.threads);
#ifdef __NVCC__
  cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization, {}, {}};
  early.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t configuration = {grid, block, 0, nullptr, &early, kernels_await_earlier};
  cudaError_t error = cudaLaunchKernelExC(&configuration, (const void *)kernel, pointers);
  if (error != cudaSuccess)
    fail("%s", cudaGetErrorString(error));
#else
  check(GPU(LaunchKernel)((const void *)kernel, grid, block, pointers, 0, nullptr));
#endif
}

int resident_blocks(void (*kernel)(Arguments), int threads) {
  int blocks = 0;
  check(GPU(OccupancyMaxActiveBlocksPerMultiprocessor)(&blocks, (const void *)kernel, threads, 0));
  return std::max(blocks, 1) * multiprocessors;
}

#ifndef __HIP_DEVICE_COMPILE__
const Model tealeaf_model = {open_device, close_device, allocate,      release,
                             upload,      download,     launch,        wait_for_device,
                             address,     pin,          tuned_launcher};
#endif
