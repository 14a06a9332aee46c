/* The table from a kernel's copy to its tuned version, if it has one. */
#include "src/models/host/tuned.h"

#define ENTRY(name, ...) [COPY_##name] = tuned_##name,

/* cycle_top is cycle_up, which sums if the launch has sums. */
#define TOP_ENTRY(suffix, ...) [COPY_cycle_top##suffix] = tuned_cycle_up##suffix,

static const BandKernel TUNED[COPY_COUNT] = {TUNED_COPIES(ENTRY, ) OPERATORS(TOP_ENTRY, _float, 0, )
                                                 OPERATORS(TOP_ENTRY, _double, 0, )};

static void launch_tuned(Backend *backend, const Launch *launch) {
  run_in_bands(backend, launch, TUNED[launch->copy]);
}

Launcher host_tuned_launcher(CopyId copy) { return TUNED[copy] ? launch_tuned : NULL; }
