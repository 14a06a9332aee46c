/* Opens the library on the job's ranks and devices, as the command line asks. Calls are collective.
 */
#ifndef TEALEAF_DRIVERS_PLATFORM_H
#define TEALEAF_DRIVERS_PLATFORM_H

#include "drivers/job.h"
#include "drivers/options.h"
#include "io/log/record.h"

/* Gives the job a new Tealeaf, in place of any that it had. */
void platform_create(Job *job, const Options *options);

/* Opens its device, and warns of ranks that are badly placed. */
Platform platform_open(Job *job, const Options *options, int idle_ranks);

static inline bool writes_report(const Job *job, const Options *options) {
  return wants_report(options) && job->context.ranks.rank == 0;
}

#endif
