/* What the program can be asked to do on a device. Both are collective. */
#ifndef TEALEAF_DRIVERS_RUN_H
#define TEALEAF_DRIVERS_RUN_H

#include "drivers/job.h"
#include "drivers/options.h"
#include "io/log/record.h"

/* `began` is seconds_now() when the program started. Returns only on the ranks that worked. */
Verdict run_deck(Job *job, const Options *options, double began);

void report_on_bandwidth(Job *job, const Options *options);

#endif
