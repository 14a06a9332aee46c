#include "src/base/regions.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "src/base/clock.h"
#include "src/base/memory.h"

/* NVTX is only a header, which loads the tool that the environment names. */
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define HAS_NVTX
#endif

/* Room for every level of multigrid. */
enum { MOST_DEPTH = 80 };

typedef struct {
  int (*push)(const char *name);
  int (*pop)(void);
} RangeTool;

typedef struct {
  void (*begin)(const char *name), (*end)(const char *name);
} RegionTool;

typedef struct {
  RegionKind kind;
  TealeafEvent event;
  TealeafEvent *in_trace; /* or NULL */
} Region;

typedef struct Regions {
  RangeTool nvtx, roctx;
  RegionTool caliper;
  TealeafTrace *trace;
  int depth;
  Region open[MOST_DEPTH];
} Regions;

static Regions *regions_of(Context *context) {
  if (!context->regions)
    context->regions = allocate(context, 1, sizeof(Regions));
  return context->regions;
}

/* ROCTx and Caliper are called if the process has them, linked in or preloaded. */
void regions_find_profilers(Context *context) {
#ifdef HAS_NVTX
  if (getenv("NVTX_INJECTION64_PATH"))
    regions_of(context)->nvtx = (RangeTool){nvtxRangePushA, nvtxRangePop};
#endif
  const RangeTool roctx = {dlsym(RTLD_DEFAULT, "roctxRangePushA"),
                           dlsym(RTLD_DEFAULT, "roctxRangePop")};
  if (roctx.push && roctx.pop)
    regions_of(context)->roctx = roctx;
  const RegionTool caliper = {dlsym(RTLD_DEFAULT, "cali_begin_region"),
                              dlsym(RTLD_DEFAULT, "cali_end_region")};
  if (caliper.begin && caliper.end)
    regions_of(context)->caliper = caliper;
}

void regions_record(Context *context, TealeafTrace *trace) { regions_of(context)->trace = trace; }

static TealeafEvent *next_in_trace(TealeafTrace *trace, RegionKind kind) {
  if (trace->count < trace->room - (kind == OUTER_REGION ? 0 : trace->room / 10))
    return &trace->events[trace->count++];
  trace->dropped += 1;
  return NULL;
}

void regions_push(Context *context, RegionKind kind, const char *format, ...) {
  Regions *regions = context->regions;
  Region *region = &regions->open[regions->depth++];
  region->kind = kind;
  region->in_trace = regions->trace ? next_in_trace(regions->trace, kind) : NULL;
  if (kind == LAUNCH_REGION && !region->in_trace)
    return;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(region->event.name, sizeof region->event.name, format, arguments);
  va_end(arguments);
  region->event.began = seconds_now();
  if (kind == LAUNCH_REGION)
    return;
  if (regions->nvtx.push)
    regions->nvtx.push(region->event.name);
  if (regions->roctx.push)
    regions->roctx.push(region->event.name);
  if (regions->caliper.begin)
    regions->caliper.begin(region->event.name);
}

void regions_pop(Context *context) {
  Regions *regions = context->regions;
  Region *region = &regions->open[--regions->depth];
  if (region->in_trace) {
    region->event.ended = seconds_now();
    *region->in_trace = region->event;
  }
  if (region->kind == LAUNCH_REGION)
    return;
  if (regions->caliper.end)
    regions->caliper.end(region->event.name);
  if (regions->roctx.pop)
    regions->roctx.pop();
  if (regions->nvtx.pop)
    regions->nvtx.pop();
}

void regions_end_all(Context *context) {
  while (context->regions && context->regions->depth > 0)
    regions_pop(context);
}
