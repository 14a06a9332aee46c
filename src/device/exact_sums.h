/* The host's side of src/kernels/exact.h, for --reproducible. */
#ifndef TEALEAF_SRC_DEVICE_EXACT_SUMS_H
#define TEALEAF_SRC_DEVICE_EXACT_SUMS_H

#include "src/device/device.h"

/* From now on the device's sums are exact, over boxes no larger than this one. */
void exact_sums_begin(Context *context, Box largest);

/* For device_launch(): the same work, in the kernel's exact form. */
void exact_sums_launch(Context *context, Launch launch);

/* The sums that the scalars hold, before they were rounded. */
void exact_sums_read(Context *context, ExactSum totals[MOST_SUMS]);

#endif
