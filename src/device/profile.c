#include "src/device/profile.h"

#include "src/device/kernel_facts.h"

void profile_start(Profile *profile, bool is_timing) {
  profile->work = profile->kept;
  profile->is_timing = is_timing;
  profile->level = NO_LEVEL;
}

void profile_stop(Profile *profile) {
  profile->kept = profile->work;
  profile->is_timing = false;
}

ProfileEntry *profile_entry(Profile *profile, int activity) {
  return &profile->entries[profile->level - NO_LEVEL][activity];
}

double profile_seconds(const ProfileEntry *entry) {
  const double rest = entry->bytes - entry->first_bytes;
  return entry->first_seconds +
         entry->timed_seconds * (entry->timed_bytes > 0 ? rest / entry->timed_bytes : 1);
}

void profile_add(Profile *profile, int activity, int calls, double bytes, double seconds) {
  if (!profile->is_timing)
    return;
  ProfileEntry *entry = profile_entry(profile, activity);
  entry->calls += calls;
  entry->bytes += bytes;
  entry->timed_bytes += bytes;
  entry->timed_seconds += seconds;
}

const char *activity_name(int activity) {
  return activity == ACTIVITY_HALO         ? "halo_exchange"
         : activity == ACTIVITY_GLOBAL_SUM ? "global_sum"
                                           : copy_name(activity);
}
