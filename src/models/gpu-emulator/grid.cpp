#include "src/models/gpu-emulator/grid.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

/* Saves the registers that a callee must keep, stores the stack pointer in `from`, and resumes the
 * stack `to`. swapcontext() would make a system call each time. */
extern "C" void switch_stacks(void **from, void *to);
asm(".pushsection .text\n"
    "switch_stacks:\n"
    "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
    "  mov %rsp, (%rdi); mov %rsi, %rsp\n"
    "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
    "  pop %rax; jmp *%rax\n"
    ".popsection");

namespace emulator {
namespace {

constexpr int SAVED_REGISTERS = 6, MOST_THREADS = 1024, MOST_LANES = 64;
/* The odd size keeps the stacks' tops out of one another's cache sets. */
constexpr int STACK_BYTES = (32 << 10) + 192;

enum Stop { AT_BARRIER, AT_SHUFFLE, ENDED };

struct Fibre {
  void *stack_pointer;
  const char *site;
  uint64_t bits; /* what it gives to a shuffle, and then what it gets */
  int source_lane;
  Stop stop;
};

Fibre fibres[MOST_THREADS];
alignas(16) char stacks[MOST_THREADS][STACK_BYTES];
void *scheduler;
void (*running_kernel)();

void stop_at(Stop stop, const char *site) {
  Fibre &self = fibres[threadIdx.x];
  self.stop = stop;
  self.site = site;
  switch_stacks(&self.stack_pointer, scheduler);
}

void run_thread() {
  running_kernel();
  stop_at(ENDED, "the kernel's end");
}

/* The stack is laid out as if run_thread() had just been called, and had then switched away. */
Fibre new_fibre(char *stack) {
  void **entry = (void **)(stack + STACK_BYTES) - 2;
  *entry = (void *)run_thread;
  return {entry - SAVED_REGISTERS, nullptr, 0, 0, AT_BARRIER};
}

/* NULL if all have stopped at the same place. */
const char *divergence(const Fibre *first, int count, const char *who) {
  static char message[512];
  for (const Fibre *other = first; other < first + count; other++)
    if (other->site != first->site) {
      snprintf(message, sizeof message, "%s diverge, to %s and to %s", who, first->site,
               other->site);
      return message;
    }
  return nullptr;
}

/* As far as its next barrier. */
const char *run_wavefront(int first_thread, int lanes) {
  Fibre *wavefront = fibres + first_thread;
  for (;;) {
    uint64_t given[MOST_LANES];
    for (int lane = 0; lane < lanes; lane++) {
      threadIdx.x = first_thread + lane;
      switch_stacks(&scheduler, wavefront[lane].stack_pointer);
      given[lane] = wavefront[lane].bits;
    }
    if (const char *error = divergence(wavefront, lanes, "the lanes of a wavefront"))
      return error;
    if (wavefront->stop != AT_SHUFFLE)
      return nullptr;
    for (int lane = 0; lane < lanes; lane++) {
      if (wavefront[lane].source_lane >= lanes)
        return "a shuffle reads a lane that has no thread";
      wavefront[lane].bits = given[wavefront[lane].source_lane];
    }
  }
}

unsigned in_order(unsigned turn, unsigned count) {
  return settings().is_reversed ? count - 1 - turn : turn;
}

const char *run_block(int threads) {
  const int lanes = settings().lanes, wavefronts = (threads + lanes - 1) / lanes;
  for (int n = 0; n < threads; n++)
    fibres[n] = new_fibre(stacks[n]);
  while (fibres->stop != ENDED) {
    for (int turn = 0; turn < wavefronts; turn++) {
      const int first = (int)in_order(turn, wavefronts) * lanes;
      if (const char *error = run_wavefront(first, std::min(lanes, threads - first)))
        return error;
    }
    if (const char *error = divergence(fibres, threads, "the threads of a block"))
      return error;
  }
  return nullptr;
}

Settings read_settings() {
  auto variable = [](const char *name, const char *usual) {
    const char *given = getenv(name);
    return std::string_view(given ? given : usual);
  };
  const auto lanes = variable("TEALEAF_LANES", "64");
  const auto order = variable("TEALEAF_BLOCK_ORDER", "forward");
  if (lanes != "32" && lanes != "64")
    return {0, false, "TEALEAF_LANES must be 32 or 64"};
  if (order != "forward" && order != "reverse")
    return {0, false, "TEALEAF_BLOCK_ORDER must be forward or reverse"};
  return {lanes == "32" ? 32 : 64, order == "reverse", nullptr};
}

const Settings SETTINGS = read_settings();

} // namespace

const Settings &settings() { return SETTINGS; }

const char *run_grid(unsigned blocks, unsigned threads, void (*kernel)()) {
  /* HIP counts a grid's threads in 32 bits. */
  if (blocks == 0 || threads == 0 || threads > MOST_THREADS || blocks > UINT32_MAX / threads)
    return "a launch has too few threads, or too many";
  running_kernel = kernel;
  gridDim = blocks;
  for (unsigned turn = 0; turn < blocks; turn++) {
    blockIdx.x = in_order(turn, blocks);
    if (const char *error = run_block((int)threads))
      return error;
  }
  return nullptr;
}

void barrier(const char *site) { stop_at(AT_BARRIER, site); }

/* As in HIP, a lane whose source lies outside its group of `width` keeps its own value. */
uint64_t shuffle(uint64_t bits, int distance, int width, const char *site) {
  Fibre &self = fibres[threadIdx.x];
  const int lane = (int)threadIdx.x & (settings().lanes - 1);
  const int in_group = (lane & (width - 1)) + distance;
  self.source_lane = in_group < 0 || in_group >= width ? lane : lane + distance;
  self.bits = bits;
  stop_at(AT_SHUFFLE, site);
  return self.bits;
}

} // namespace emulator
