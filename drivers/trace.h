/* --trace: each rank's timeline, in Chrome's trace event format. Calls are collective, and do
 * nothing if the trace is NULL. */
#ifndef TEALEAF_DRIVERS_TRACE_H
#define TEALEAF_DRIVERS_TRACE_H

#include "drivers/job.h"

typedef struct Trace Trace;

/* NULL if `path` is. */
Trace *trace_open(Job *job, const char *path);

/* Records the job's present Tealeaf, until this share of the trace's room is full. */
void trace_follow(Trace *trace, double share);

void trace_write(Trace *trace);

#endif
