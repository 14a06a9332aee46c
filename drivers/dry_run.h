/* --dry-run: how a run would be divided, and the memory that it would take. */
#ifndef TEALEAF_DRIVERS_DRY_RUN_H
#define TEALEAF_DRIVERS_DRY_RUN_H

#include "drivers/platform.h"

/* Collective. `rank` is this rank's record after tealeaf_start(). */
void dry_run_tell(Job *job, const Options *options, Platform platform, RankRecord rank);

#endif
