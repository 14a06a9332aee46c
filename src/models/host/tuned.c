/* The table of hand-tuned kernels for the CPU. */
#include "src/models/host/bands.h"

Launcher host_tuned_launcher(KernelId kernel) {
  (void)kernel;
  return NULL;
}
