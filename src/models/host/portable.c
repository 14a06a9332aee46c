/* The portable kernels, as vector loops along rows. */
#include "src/models/host/bands.h"

/* Summing each row apart keeps the rounding error of large meshes small. */
#define PORTABLE_KERNEL(name, sum_count, TAKES, REAL, ...)                                         \
  static Sums portable_##name(const Launch *launch, Band band) {                                   \
    ARGUMENTS_FROM(launch, name);                                                                  \
    const Parameters parameters = launch->parameters;                                              \
    const Scalars scalars = *scalars_of(launch);                                                   \
    const int start = band.box.lo[X], end = band.box.hi[X], k = band.box.lo[Z];                    \
    Sums sums = no_sums();                                                                         \
    for (int j = band.box.lo[Y]; j < band.box.hi[Y]; j++)                                          \
      SUM_ALONG_ROW(sum_count, start, end,                                                         \
                    name##_on_cell(&parameters, &scalars, i, j, k TAKES(FROM_ARGUMENTS, REAL)))    \
    return sums;                                                                                   \
  }
COPIES(PORTABLE_KERNEL)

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
