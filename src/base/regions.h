/* Named, nested stretches of the host's time: ranges for NVTX and ROCTx, regions for Caliper, and
 * the events of a trace. Unless one of those listens, a mark costs one test of a pointer. */
#ifndef TEALEAF_SRC_BASE_REGIONS_H
#define TEALEAF_SRC_BASE_REGIONS_H

#include "src/base/context.h"

/* Looks for the profilers that are attached to the process. */
void regions_find_profilers(Context *context);

/* NULL stops the recording. */
void regions_record(Context *context, TealeafTrace *trace);

typedef enum {
  OUTER_REGION, /* a step or a solve, for which a trace keeps some room */
  INNER_REGION,
  LAUNCH_REGION /* for the trace alone, since profilers see kernels for themselves */
} RegionKind;

/* REGION_BEGINS(context, kind, format, ...) makes the name as printf would. */
#define REGION_BEGINS(context, ...)                                                                \
  ((context)->regions ? regions_push(context, __VA_ARGS__) : (void)0)
#define REGION_ENDS(context) ((context)->regions ? regions_pop(context) : (void)0)

void regions_push(Context *context, RegionKind kind, const char *format, ...) PRINTF_LIKE(3, 4);
void regions_pop(Context *context);

/* Ends those that a failure has jumped out of. */
void regions_end_all(Context *context);

#endif
