/* Linked into the build for SimGrid. With TEALEAF_CORE_BANDWIDTH in GB/s, each launch takes the
 * simulated time that its stated bytes would. The host's own times would not do: the slowest of a
 * thousand ranks is always one that the host interrupted. */
#include <stdlib.h>

#include "src/base/box.h"
#include "src/device/device.h"

void smpi_execute_flops(double flops);
void __real_device_launch(Context *context, Launch launch);

#define BYTES_A_CELL(name, sums, bytes, function, variant, ...)                                    \
  (double)(bytes) / ((variant)&IN_BLOCKS ? BLOCK_ROWS : 1),
static const double BYTES[] = {KERNELS(BYTES_A_CELL) FUSED_KERNELS(BYTES_A_CELL)};

/* The simulated cores do a flop in a nanosecond. */
void __wrap_device_launch(Context *context, Launch launch) {
  __real_device_launch(context, launch);
  const char *bandwidth = getenv("TEALEAF_CORE_BANDWIDTH");
  const double bytes = BYTES[launch.kernel] * (double)box_cells(launch.parameters.box);
  if (bandwidth && bytes > 0)
    smpi_execute_flops(bytes / strtod(bandwidth, NULL));
}
