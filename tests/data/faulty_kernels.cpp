/* Kernels with the faults that the GPU emulator must expose, for test_emulator.py.
 *
 *   faulty_kernels FAULT
 *
 * One block adds up a buffer of ones. It prints the total, or why the launch failed. */
#include <cstdio>
#include <hip/hip_runtime.h>
#include <string_view>

constexpr int THREADS = 128, LANES = 32;
static std::string_view fault;
static double *values, total;

static void add_up() {
  __shared__ double sums[THREADS / LANES];
  const int thread = (int)threadIdx.x;
  double sum = values[thread + (fault == "overrun") - (fault == "underrun")];
  if (fault == "lone-shuffle" && thread == 3)
    sum = __shfl_up(sum, 1, LANES);
  /* The fault adds over a whole wavefront, and then takes that for a sum of 32 lanes. */
  const int width = fault == "assumes-32-lanes" ? emulator::settings().lanes : LANES;
  for (int distance = width / 2; distance > 0; distance /= 2)
    sum += __shfl_down(sum, distance, width);
  if (thread % LANES == 0)
    sums[thread / LANES] = sum;
  if (fault != "no-barrier" && (fault != "lone-barrier" || thread < THREADS / 2))
    __syncthreads();
  for (int group = 0; thread == 0 && group < THREADS / LANES; group++)
    total += sums[group];
}

int main(int argc, char **argv) {
  if (argc != 2 || hipMalloc((void **)&values, THREADS * sizeof *values) != hipSuccess)
    return 2;
  fault = argv[1];
  std::fill_n(values, THREADS - (fault == "unset-memory"), 1);
  if (const char *error = emulator::run_grid(1, THREADS, add_up))
    puts(error);
  else
    printf("%g\n", total);
  return 0;
}
