/* How the ranks on one node share its cores and its memory. Calls are collective. */
#ifndef TEALEAF_COMMS_NODE_H
#define TEALEAF_COMMS_NODE_H

#include "src/base/context.h"

enum { MOST_THREADS = 4096 };

/* OMP_NUM_THREADS if it is set; otherwise this rank's share of the cores that it may run on. */
int node_threads(Context *context);

/* The ranks that are known to have the same device as this one, itself among them. */
int node_sharers(Context *context);

/* Not collective. The bytes that were free on the GPU, or that the node has; 0 if not known. */
double node_memory(const Context *context);

/* Fails unless every rank's device has room for `bytes` in all. A dry run ends here. */
void node_require_memory(Context *context, double bytes);

#endif
