/* The cuda model, and, compiled with TEALEAF_HIP, the hip model. */
#include <algorithm>
#include <cstdio>

#include "src/base/box.h"
#include "src/models/cuda/choose_gpu.cuh"
#include "src/models/cuda/portable.cuh"
#include "src/models/cuda/streams.cuh"
#include "src/models/cuda/tuned.cuh"

namespace {

struct State {
  int multiprocessors, wavefront_lanes;
  size_t resident_bytes;
  bool kernels_await_earlier;
  unsigned *blocks_done;
  double *block_sums;
  int64_t block_sums_room;
};

State &state_of(Backend *backend) { return *static_cast<State *>(backend->state); }

#define PORTABLE_ENTRY(name, ...) (const void *)portable_##name,
const void *const PORTABLE[] = {COPIES(PORTABLE_ENTRY)};

void launch(Backend *backend, const Launch *launch) {
  const Box box = launch->parameters.box;
  const int rows = (int)std::clamp<int64_t>(box_cells(box) / CELLS_PER_ROW, 1, MOST_ROWS);
  const Bands bands(box, rows);
  enqueue(backend, PORTABLE[launch->copy], *launch,
          {(int64_t)bands.across * bands.up * box_side(box, Z), THREADS, rows});
}

Launcher tuned_launcher(CopyId copy) {
  for (auto launcher_in_file :
       {cg_launcher, cg_blocks_launcher, cg_two_steps_launcher, cg_resident_launcher,
        polynomial_launcher, cycle_launcher, cycle_3d_launcher, graph_cycle_launcher})
    if (const Launcher launcher = launcher_in_file(copy))
      return launcher;
  return nullptr;
}

[[maybe_unused]] bool holds_on_chip(Backend *backend, KernelId kernel, Box box) {
  return kernel == KERNEL_cg_resident ? regions_hold(backend, box) : cluster_holds(box);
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
  /* FuncGetAttributes fails if the model was not compiled for this GPU. */
  GPU(FuncAttributes) attributes;
  DeviceProperties properties;
  if (!check(backend, GPU(FuncGetAttributes)(&attributes, PORTABLE[0])) ||
      !check(backend, GPU(GetDeviceProperties)(&properties, info->number)) ||
      !make_room_for_sums(backend, 1 << 16) ||
      !check(backend, GPU(Malloc)((void **)&state.blocks_done, sizeof *state.blocks_done)) ||
      !check(backend, GPU(Memset)(state.blocks_done, 0, sizeof *state.blocks_done)))
    return backend->fault;
  state.multiprocessors = properties.multiProcessorCount;
  state.wavefront_lanes = properties.warpSize;
#ifndef TEALEAF_HIP
  state.resident_bytes = properties.cooperativeLaunch ? properties.sharedMemPerBlockOptin : 0;
#endif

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

void start_kernel(Backend *backend, const void *kernel, GridShape shape, void **pointers) {
  const dim3 grid = (unsigned)shape.blocks, block = shape.threads;
#ifdef __NVCC__
  cudaLaunchAttribute attributes[] = {{cudaLaunchAttributeProgrammaticStreamSerialization, {}, {}},
                                      {cudaLaunchAttributeClusterDimension, {}, {}}};
  attributes[0].val.programmaticStreamSerializationAllowed = 1;
  attributes[1].val.clusterDim = {grid.x, 1, 1};
  const unsigned used = state_of(backend).kernels_await_earlier + shape.is_cluster;
  cudaLaunchConfig_t configuration = {grid, block, 0, nullptr, attributes, used};
  cudaError_t error = cudaSuccess;
  if (!shape.resident_bytes)
    error = cudaLaunchKernelExC(&configuration, kernel, pointers);
  else if (!(error = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                          (int)shape.resident_bytes)))
    error = cudaLaunchCooperativeKernel(kernel, grid, block, pointers, shape.resident_bytes);
  if (error != cudaSuccess)
    REPORT_FAULT(backend, "%s", cudaGetErrorString(error));
#else
  check(backend, GPU(LaunchKernel)(kernel, grid, block, pointers, 0, nullptr));
#endif
}

/* AMD's clocks tick at rates that differ by GPU, so there the host times the launches. */
#ifdef __NVCC__
__global__ void store_time(uint64_t *nanoseconds) {
  await_earlier_kernels();
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(*nanoseconds));
}

void read_clock(Backend *backend, Buffer readings, int number) {
  uint64_t *reading = (uint64_t *)readings + number;
  void *pointers[] = {&reading};
  start_kernel(backend, (const void *)store_time, {1, 1, 0}, pointers);
}
#else
[[maybe_unused]] constexpr auto read_clock = nullptr;
#endif

/* RCCL could not use the emulator's memory. */
#ifdef TEALEAF_EMULATED
constexpr const Streams *NCCL_STREAMS = nullptr;
#else
[[maybe_unused]] constexpr const Streams *NCCL_STREAMS = &STREAMS<default_stream>;
#endif

/* The most fused steps were chosen on an H100, where a few variants spill a little. Only on AMD is
 * the limit found at run time. */
#ifdef __HIP_PLATFORM_AMD__
[[maybe_unused]] constexpr auto FUSED_STEPS = most_fused_steps;
#else
constexpr auto FUSED_STEPS = nullptr;
#endif

void enter(Backend *backend) { check(backend, GPU(SetDevice)(backend->info.number)); }

} // namespace

void enqueue(Backend *backend, const void *kernel, const Launch &launch, GridShape shape) {
  if (!make_room_for_sums(backend, shape.blocks))
    return;
  const State &state = state_of(backend);
  Common common = {launch.parameters, (SolverState *)launch.solver_state, state.block_sums,
                   state.blocks_done, shape.block_rows};
  void *pointers[] = {&common, const_cast<char *>(launch.arguments)};
  start_kernel(backend, kernel, shape, pointers);
}

/* If this fails, so will the launch. */
int resident_blocks(const void *kernel, int threads) {
  int blocks = 0;
  (void)GPU(OccupancyMaxActiveBlocksPerMultiprocessor)(&blocks, kernel, threads, 0);
  return std::max(blocks, 1);
}

int multiprocessors(Backend *backend) { return state_of(backend).multiprocessors; }

bool fits_in_registers(Backend *backend, const void *kernel, int threads) {
  constexpr int SIMDS_PER_MULTIPROCESSOR = 4;
  GPU(FuncAttributes) attributes;
  return check(backend, GPU(FuncGetAttributes)(&attributes, kernel)) &&
         attributes.localSizeBytes == 0 &&
         resident_blocks(kernel, threads) * threads >
             SIMDS_PER_MULTIPROCESSOR * state_of(backend).wavefront_lanes;
}

size_t resident_bytes(Backend *backend) { return state_of(backend).resident_bytes; }

#ifndef __HIP_DEVICE_COMPILE__
#ifdef __NVCC__
const AutoOffer tealeaf_auto_offer = {PREFER_OWN_GPU, false, NVIDIA_GPU_FILES};
#elif !defined(TEALEAF_EMULATED)
const AutoOffer tealeaf_auto_offer = {PREFER_OWN_GPU, false, AMD_GPU_FILES};
#endif

const Model tealeaf_model = {
    sizeof(State), open_device,  close_device,    allocate,      release,    upload,
    download,      launch,       wait_for_device, enter,         pin,        tuned_launcher,
    copy_aside,    NCCL_STREAMS, read_clock,      holds_on_chip, FUSED_STEPS};
#endif
