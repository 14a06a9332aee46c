/* The gpu-emulator model: the hip model, and the launch that calls its kernels. */
#include <map>

#include "src/models/cuda/model.cu"

namespace {

const void *launched_kernel;
void **launched_arguments;

template <typename Arguments> void call_kernel() {
  ((void (*)(Common, Arguments))launched_kernel)(*(Common *)launched_arguments[0],
                                                 *(Arguments *)launched_arguments[1]);
}

#define CALLER_OF(name, ...) {(const void *)portable_##name, call_kernel<name##_arguments>},

} // namespace

hipError_t hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t,
                           hipStream_t) {
  static const std::map<const void *, void (*)()> PORTABLE_CALLERS = {COPIES(CALLER_OF)};
  launched_kernel = kernel;
  launched_arguments = arguments;
  /* A tuned kernel's type is not known here. Its arguments are too large for registers, so it finds
   * them on the stack, just where the union of all arguments is put. */
  const auto portable = PORTABLE_CALLERS.find(kernel);
  return emulator::run_grid(grid.x, block.x,
                            portable != PORTABLE_CALLERS.end() ? portable->second
                                                               : call_kernel<AnyArguments>);
}
