/* Runs a GPU kernel's grid on one CPU thread. Blocks run one after another, and each thread of a
 * block is a fibre. A wavefront runs all the way to a barrier before the next one starts, so a
 * missing barrier gives wrong numbers every time. */
#ifndef TEALEAF_SRC_MODELS_GPU_EMULATOR_GRID_HPP
#define TEALEAF_SRC_MODELS_GPU_EMULATOR_GRID_HPP

#include <cstdint>

struct dim3 {
  unsigned x;
  dim3(unsigned n = 1) : x(n) {}
};

inline dim3 threadIdx, blockIdx, gridDim;

namespace emulator {

struct Settings {
  int lanes;         /* in a wavefront */
  bool is_reversed;  /* the last block runs first, and so does a block's last wavefront */
  const char *error; /* NULL if the environment's values are good */
};

const Settings &settings();

/* Calls `kernel` in each thread. Returns NULL, or what the launch did that a GPU forbids. */
const char *run_grid(unsigned blocks, unsigned threads, void (*kernel)());

/* For a kernel's threads. `site` is the place in the source, at which all must agree. */
void barrier(const char *site);
uint64_t shuffle(uint64_t bits, int distance, int width, const char *site);

} // namespace emulator

#endif
