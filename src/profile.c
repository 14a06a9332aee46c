#include "src/profile.h"

#include <time.h>

WorkCounts work_done;

static bool enabled, paused;
static WorkCounts work_at_pause;
static int current_level = NO_LEVEL;
static ProfileEntry entries[MOST_LEVELS + 1][ACTIVITY_COUNT];

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void profile_enable(void) { enabled = true; }

bool profile_is_enabled(void) { return enabled && !paused; }

void profile_pause(void) {
  paused = true;
  work_at_pause = work_done;
}

void profile_resume(void) {
  paused = false;
  work_done = work_at_pause;
}

void profile_set_level(int level) { current_level = level; }

ProfileEntry *profile_entry(int activity) { return &entries[current_level - NO_LEVEL][activity]; }

const ProfileEntry *profile_entry_at(int activity, int level) {
  return &entries[level - NO_LEVEL][activity];
}

double profile_seconds(const ProfileEntry *entry) {
  return entry->timed_bytes > 0 ? entry->timed_seconds * entry->bytes / entry->timed_bytes
                                : entry->timed_seconds;
}

void profile_add(int activity, int calls, double bytes, double seconds) {
  if (!profile_is_enabled())
    return;
  ProfileEntry *entry = profile_entry(activity);
  entry->calls += calls;
  entry->bytes += bytes;
  entry->timed_bytes += bytes;
  entry->timed_seconds += seconds;
}

const char *activity_name(int activity) {
#define KERNEL_NAME(name, sums, bytes, call) #name,
  static const char *const NAMES[] = {
      KERNELS(KERNEL_NAME) FUSED_KERNELS(KERNEL_NAME) "halo_exchange", "global_sum"};
  return NAMES[activity];
}
