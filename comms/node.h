/* How the ranks on one node share its cores and its memory. Calls are collective. */
#ifndef TEALEAF_COMMS_NODE_H
#define TEALEAF_COMMS_NODE_H

#include "src/base/context.h"

/* OMP_NUM_THREADS if it is set; otherwise this rank's share of the cores that it may run on. */
int node_threads(Context *context);

/* Whether another rank is known to have the same device as this one. */
bool node_shares_device(Context *context);

/* Fails unless every rank's device has room for `bytes` in all. */
void node_require_memory(Context *context, double bytes);

#endif
