/* Times what is queued on the device, for the profile. */
#ifndef TEALEAF_SRC_DEVICE_TIMING_H
#define TEALEAF_SRC_DEVICE_TIMING_H

#include <stdint.h>

#include "src/base/context.h"

/* These go around a solve, and start and stop the profile. */
void timing_open(Context *context, bool is_timing);
void timing_close(Context *context);

/* Queued work is counted, and perhaps timed, between these two. */
void timing_starts(Context *context, int activity, double bytes);
void timing_ends(Context *context);

/* How much has been queued. What came after such a mark can be withdrawn if the device skipped it.
 */
int64_t timing_mark(const Context *context);
void timing_withdraw(Context *context, int64_t mark);

#endif
