/* Faults that only rank 0 can see, such as a missing file. If every rank fails together, the job
 * ends at once and in good order, without the launcher's report of an abort. */
#ifndef TEALEAF_DRIVERS_SHARED_FAILURE_H
#define TEALEAF_DRIVERS_SHARED_FAILURE_H

#include "src/error.h"

/* Collective. Fails on every rank if rank 0's `message` is not NULL. */
void fail_if_rank_0_objects(ExitStatus status, const char *message);

/* Collective. Fails unless a file of this size could be put at `path`. */
void require_replaceable(const char *path, double bytes);

#endif
