/* Where each rank runs, and how fast it is beside the others. Calls are collective. */
#ifndef TEALEAF_DRIVERS_RANK_TABLE_H
#define TEALEAF_DRIVERS_RANK_TABLE_H

#include "drivers/job.h"
#include "io/log/record.h"

/* This rank's, but for its slowness. */
RankRecord rank_record(Job *job);

RankTable rank_table_gather(Context *context, RankRecord own);

#endif
