/* The portable kernels, as vector loops along rows. The build compiles it once for each PIECE of
 * the copies. */
#include "src/models/host/bands.h"

#ifndef PIECE
#define PIECE COPIES
#endif

/* Summing each row apart keeps the rounding error of large meshes small. */
#define PORTABLE_KERNEL(name, sum_count, TAKES, REAL, ...)                                         \
  Sums portable_##name(const Launch *launch, Band band) {                                          \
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
PIECE(PORTABLE_KERNEL)
