/* The cuda model, and, compiled with TEALEAF_HIP, the hip model. */
#include <algorithm>
#include <cstdio>

#include "src/box.h"
#include "src/models/cuda/choose_gpu.cuh"
#include "src/models/cuda/reduce.cuh"
#include "src/models/cuda/streams.cuh"

namespace {

struct State {
  int multiprocessors;
  bool kernels_await_earlier;
  unsigned *blocks_done;
  Sums *block_sums;
  int64_t block_sums_room;
};

State &state_of(Backend *backend) { return *static_cast<State *>(backend->state); }

/* A block takes THREADS columns of some rows: more rows where there are blocks to spare. */
constexpr int THREADS = 128, MOST_ROWS = 16, CELLS_PER_ROW = 1 << 18;

#define PORTABLE_KERNEL(name, sum_count, bytes, function, variant, TAKES, REAL)                    \
  __global__ void __launch_bounds__(THREADS)                                                       \
      portable_##name(Common common, name##_arguments arguments) {                                 \
    await_earlier_kernels();                                                                       \
    const Scalars scalars = common.state->scalars, *s = &scalars;                                  \
    const Parameters *p = &common.parameters;                                                      \
    if (s->progress != RUNNING)                                                                    \
      return;                                                                                      \
    int rows = common.block_rows;                                                                  \
    int left = p->box.lo[X] & -ALIGNED_COLUMNS;                                                    \
    unsigned across = (p->box.hi[X] - left + THREADS - 1) / THREADS;                               \
    unsigned up = (p->box.hi[Y] - p->box.lo[Y] + rows - 1) / rows, band = blockIdx.x / across;     \
    int i = left + (int)(blockIdx.x % across * THREADS + threadIdx.x);                             \
    int first = p->box.lo[Y] + (int)(band % up) * rows, k = p->box.lo[Z] + (int)(band / up);       \
    Sums sums = no_sums();                                                                         \
    if (i >= p->box.lo[X] && i < p->box.hi[X])                                                     \
      for (int j = first; j < min(first + rows, p->box.hi[Y]); j++)                                \
        sums = sums_added(sums, function(p, s, i, j, k, variant TAKES(FROM_ARGUMENTS, REAL)));     \
    finish_grid<sum_count, THREADS>(common, sums);                                                 \
  }
KERNELS(PORTABLE_KERNEL)

#define PORTABLE_ENTRY(name, ...) (const void *)portable_##name,
const void *const PORTABLE[] = {KERNELS(PORTABLE_ENTRY)};

void launch(Backend *backend, const Launch *launch) {
  Box box = launch->parameters.box;
  box.lo[X] = round_down(box.lo[X], ALIGNED_COLUMNS);
  int rows = (int)std::clamp<int64_t>(box_cells(box) / CELLS_PER_ROW, 1, MOST_ROWS);
  int64_t blocks = (int64_t)divide_up(box_width(box), THREADS) * divide_up(box_height(box), rows);
  enqueue(backend, PORTABLE[launch->kernel], *launch, {blocks * box_side(box, Z), THREADS, rows});
}

bool make_room_for_sums(Backend *backend, int64_t blocks) {
  State &state = state_of(backend);
  if (blocks <= state.block_sums_room)
    return true;
  check(backend, GPU(Free)(state.block_sums));
  state.block_sums = nullptr;
  state.block_sums_room = 2 * blocks;
  return check(backend, GPU(Malloc)((void **)&state.block_sums, 2 * blocks * sizeof(Sums)));
}

const char *open_device(Backend *backend, DeviceRequest request) {
  State &state = state_of(backend);
  DeviceInfo *info = &backend->info;
  if (request.device == DEVICE_CPU)
    return "it cannot run on the CPU";
  if (const char *refusal = choose_gpu(request, info))
    return refusal;
  /* The first fails if the model holds no code for the GPU. */
  GPU(FuncAttributes) attributes;
  DeviceProperties properties;
  if (!check(backend, GPU(FuncGetAttributes)(&attributes, PORTABLE[0])) ||
      !check(backend, GPU(GetDeviceProperties)(&properties, info->number)) ||
      !make_room_for_sums(backend, 1 << 16) ||
      !check(backend, GPU(Malloc)((void **)&state.blocks_done, sizeof *state.blocks_done)) ||
      !check(backend, GPU(Memset)(state.blocks_done, 0, sizeof *state.blocks_done)))
    return backend->fault;
  state.multiprocessors = properties.multiProcessorCount;

#ifdef __NVCC__
  state.kernels_await_earlier = attributes.ptxVersion >= 90;
  snprintf(info->compiler, sizeof info->compiler, "nvcc %d.%d.%d", __CUDACC_VER_MAJOR__,
           __CUDACC_VER_MINOR__, __CUDACC_VER_BUILD__);
#else
  snprintf(info->compiler, sizeof info->compiler, "%s", __VERSION__);
#endif
  return nullptr;
}

void close_device(Backend *backend) {
  close_streams(backend);
  for (void *memory : {(void *)state_of(backend).block_sums, (void *)state_of(backend).blocks_done})
    if (memory)
      (void)GPU(Free)(memory);
}

Buffer allocate(Backend *, size_t bytes) {
  void *memory = nullptr;
  if (GPU(Malloc)(&memory, bytes) == GPU(Success))
    return memory;
  (void)GPU(GetLastError)();
  return nullptr;
}

void release(Backend *backend, Buffer buffer) { check(backend, GPU(Free)(buffer)); }

void upload(Backend *backend, Buffer to, size_t offset, const void *from, size_t bytes) {
  check(backend, GPU(Memcpy)((char *)to + offset, from, bytes, GPU(MemcpyHostToDevice)));
}

void download(Backend *backend, void *to, Buffer from, size_t offset, size_t bytes) {
  check(backend, GPU(Memcpy)(to, (char *)from + offset, bytes, GPU(MemcpyDeviceToHost)));
}

void wait_for_device(Backend *backend) { check(backend, GPU(DeviceSynchronize)()); }

void enter(Backend *backend) { check(backend, GPU(SetDevice)(backend->info.number)); }

} // namespace

void enqueue(Backend *backend, const void *kernel, const Launch &launch, GridShape shape) {
  if (!make_room_for_sums(backend, shape.blocks))
    return;
  const State &state = state_of(backend);
  Common common = {launch.parameters, (SolverState *)launch.solver_state, state.block_sums,
                   state.blocks_done, shape.block_rows};
  void *pointers[] = {&common, const_cast<char *>(launch.arguments)};
  dim3 grid((unsigned)shape.blocks), block(shape.threads);
#ifdef __NVCC__
  cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization, {}, {}};
  early.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t configuration = {grid, block, 0, nullptr, &early, state.kernels_await_earlier};
  cudaError_t error = cudaLaunchKernelExC(&configuration, kernel, pointers);
  if (error != cudaSuccess)
    REPORT_FAULT(backend, "%s", cudaGetErrorString(error));
#else
  check(backend, GPU(LaunchKernel)(kernel, grid, block, pointers, 0, nullptr));
#endif
}

/* If this fails, so will the launch. */
int resident_blocks(const void *kernel, int threads) {
  int blocks = 0;
  (void)GPU(OccupancyMaxActiveBlocksPerMultiprocessor)(&blocks, kernel, threads, 0);
  return std::max(blocks, 1);
}

int multiprocessors(Backend *backend) { return state_of(backend).multiprocessors; }

#ifndef __HIP_DEVICE_COMPILE__
const Model tealeaf_model = {sizeof(State),
                             open_device,
                             close_device,
                             allocate,
                             release,
                             upload,
                             download,
                             launch,
                             wait_for_device,
                             enter,
                             pin,
                             tuned_launcher,
                             copy_aside,
                             &STREAMS<default_stream>};
#endif
