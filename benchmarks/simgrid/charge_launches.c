/* Linked into the build for SimGrid. With TEALEAF_CORE_BANDWIDTH in GB/s, each launch takes the
 * simulated time that its stated bytes would. The host's own times would not do: the slowest of a
 * thousand ranks is always one that the host interrupted. */
#include <stdlib.h>

#include "src/base/box.h"
#include "src/device/launch.h"

void smpi_execute_flops(double flops);
void __real_device_launch(Context *context, Launch launch);

/* The simulated cores do a flop in a nanosecond. */
void __wrap_device_launch(Context *context, Launch launch) {
  __real_device_launch(context, launch);
  const char *bandwidth = getenv("TEALEAF_CORE_BANDWIDTH");
  const double bytes = kernel_bytes(launch.kernel, launch.parameters.variant) *
                       (double)box_cells(launch.parameters.box) /
                       (kernel_visits_blocks(launch.kernel) ? BLOCK_ROWS : 1);
  if (bandwidth && bytes > 0)
    smpi_execute_flops(bytes / strtod(bandwidth, NULL));
}
