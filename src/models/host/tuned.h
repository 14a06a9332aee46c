/* The CPU's hand-tuned kernels. Each reads memory once, and keeps recent rows in the cache. */
#ifndef TEALEAF_SRC_MODELS_HOST_TUNED_H
#define TEALEAF_SRC_MODELS_HOST_TUNED_H

#include "src/models/host/bands.h"

Sums host_cg_lean(const Launch *launch, Band band);
Sums host_cheby_steps(const Launch *launch, Band band);
Sums host_cycle_down(const Launch *launch, Band band);
Sums host_cycle_up(const Launch *launch, Band band);

#endif
