/* Before any file is touched: that every output can be written, and is none of the run's other
 * files. Calls are collective. */
#ifndef TEALEAF_DRIVERS_OUTPUT_CHECKS_H
#define TEALEAF_DRIVERS_OUTPUT_CHECKS_H

#include "drivers/inputs.h"
#include "drivers/snapshots.h"

void check_outputs(const Inputs *inputs, const Snapshots *snapshots);

/* Fails unless a file of this size could be put at `path`. */
void require_replaceable(Context *context, const char *path, double bytes);

#endif
