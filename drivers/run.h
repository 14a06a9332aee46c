/* What the program can be asked to do on a device. Both are collective. */
#ifndef TEALEAF_DRIVERS_RUN_H
#define TEALEAF_DRIVERS_RUN_H

#include "drivers/options.h"

/* `began` is seconds_now() when the program started. Returns only on the ranks that worked. */
ExitStatus run_deck(const Options *options, double began);

ExitStatus run_bandwidth(const Options *options);

#endif
