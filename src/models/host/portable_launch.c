/* Runs a portable kernel on each thread's band, a plane at a time. */
#include "src/models/host/bands.h"

#define PORTABLE_ENTRY(name, ...) portable_##name,
static const BandKernel ON_FIRST_PLANE[] = {COPIES(PORTABLE_ENTRY)};

static Sums run_each_plane(const Launch *launch, Band band) {
  Sums sums = no_sums();
  for (Band plane = band; plane.box.lo[Z] < band.box.hi[Z]; plane.box.lo[Z]++)
    sums = sums_added(sums, ON_FIRST_PLANE[launch->copy](launch, plane));
  return sums;
}

void host_launch_portable(Backend *backend, const Launch *launch) {
  run_in_bands(backend, launch, run_each_plane);
}
