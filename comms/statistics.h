/* The profile and the counts of work, across ranks. */
#ifndef TEALEAF_COMMS_STATISTICS_H
#define TEALEAF_COMMS_STATISTICS_H

#include "src/base/context.h"

/* Collective. The caller releases the activities. */
TealeafCosts statistics_gather(Context *context);

/* Collective. This rank's own, but for its bandwidth. */
TealeafRank statistics_of_rank(Context *context);

#endif
