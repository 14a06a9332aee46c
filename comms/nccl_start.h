/* Loads NCCL, and proves that it works among the ranks. */
#ifndef TEALEAF_COMMS_NCCL_START_H
#define TEALEAF_COMMS_NCCL_START_H

#include "comms/nccl_api.h"
#include "src/base/context.h"

/* The seconds after which other ranks are given up for dead. */
double nccl_timeout(void);

/* Collective. Returns NULL, or on every rank why it does not work. */
const char *nccl_start(Context *context, NcclLink *link, bool *is_installed);

#endif
