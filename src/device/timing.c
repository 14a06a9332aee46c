#include "src/device/timing.h"

#include "src/base/memory.h"
#include "src/device/device.h"
#include "src/device/profile.h"

/* To time a call disturbs an asynchronous device, so only one in this many is timed. */
enum { CALLS_PER_SAMPLE = 32, MOST_CALLS = 1 << 14, MOST_SAMPLES = 1 << 10 };

/* Two readings come before a call. They show what a reading itself takes. */
enum { IDLE, BEFORE, AFTER, READINGS };

typedef struct {
  ProfileEntry *entry;
  double bytes;
  int sample; /* or NOT_TIMED */
} Call;

enum { NOT_TIMED = -1 };

typedef struct Timing {
  int64_t collected;
  int call_count, sample_count;
  Call calls[MOST_CALLS];
  uint64_t nanoseconds[MOST_SAMPLES][READINGS];
  Buffer on_device; /* the same, if the model has a clock */
} Timing;

static void read_clock(Context *context, int sample, int reading) {
  Timing *timing = context->device->timing;
  if (timing->on_device) {
    device_read_clock(context, timing->on_device, sample * READINGS + reading);
    return;
  }
  device_wait(context);
  timing->nanoseconds[sample][reading] = (uint64_t)(1e9 * device_seconds(context));
}

static void collect(Context *context) {
  Timing *timing = context->device->timing;
  if (timing->on_device)
    device_download(context, timing->nanoseconds, timing->on_device, 0,
                    timing->sample_count * sizeof *timing->nanoseconds);
  for (const Call *call = timing->calls; call < timing->calls + timing->call_count; call++) {
    ProfileEntry *entry = call->entry;
    if (call->sample != NOT_TIMED) {
      const uint64_t *at = timing->nanoseconds[call->sample];
      const double seconds =
          1e-9 * fmax(0, (double)(at[AFTER] - at[BEFORE]) - (double)(at[BEFORE] - at[IDLE]));
      if (entry->calls == 0) {
        entry->first_bytes = call->bytes;
        entry->first_seconds = seconds;
      } else {
        entry->timed_bytes += call->bytes;
        entry->timed_seconds += seconds;
      }
    }
    entry->calls += 1;
    entry->bytes += call->bytes;
  }
  timing->collected += timing->call_count;
  timing->call_count = timing->sample_count = 0;
}

void timing_open(Context *context, bool is_timing) {
  Device *device = context->device;
  if (is_timing && !device->timing) {
    device->timing = allocate(context, 1, sizeof(Timing));
    if (device->backend.model->read_clock)
      device->timing->on_device = device_allocate(context, sizeof device->timing->nanoseconds);
  }
  profile_start(context->profile, is_timing);
}

void timing_starts(Context *context, int activity, double bytes) {
  if (!context->profile->is_timing)
    return;
  Timing *timing = context->device->timing;
  if (timing->call_count == MOST_CALLS || timing->sample_count == MOST_SAMPLES)
    collect(context);
  ProfileEntry *entry = profile_entry(context->profile, activity);
  Call *call = &timing->calls[timing->call_count++];
  *call = (Call){entry, bytes, NOT_TIMED};
  entry->untimed_bytes -= bytes;
  if (entry->untimed_bytes > 0 && device_info(context)->is_asynchronous)
    return;
  entry->untimed_bytes = entry->has_begun ? CALLS_PER_SAMPLE * bytes : 0;
  entry->has_begun = true;
  call->sample = timing->sample_count++;
  read_clock(context, call->sample, IDLE);
  read_clock(context, call->sample, BEFORE);
}

void timing_ends(Context *context) {
  if (!context->profile->is_timing)
    return;
  const Timing *timing = context->device->timing;
  const int sample = timing->calls[timing->call_count - 1].sample;
  if (sample != NOT_TIMED)
    read_clock(context, sample, AFTER);
}

int64_t timing_mark(const Context *context) {
  const Timing *timing = context->device->timing;
  return timing ? timing->collected + timing->call_count : 0;
}

void timing_withdraw(Context *context, int64_t mark) {
  Timing *timing = context->device->timing;
  while (timing && timing->call_count > 0 && timing_mark(context) > mark) {
    const Call *call = &timing->calls[--timing->call_count];
    call->entry->untimed_bytes = call->sample == NOT_TIMED ? call->entry->untimed_bytes : 0;
  }
}

void timing_close(Context *context) {
  if (context->profile->is_timing)
    collect(context);
  profile_stop(context->profile);
}
