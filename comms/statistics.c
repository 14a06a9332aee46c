#include "comms/statistics.h"

#include <stdlib.h>

#include "comms/world.h"

int statistics_profile(ProfileLine **lines) {
  enum { ENTRIES = (MOST_LEVELS + 1) * ACTIVITY_COUNT };
  struct {
    double calls, seconds, minus_seconds;
  } *most = allocate_zeroed(ENTRIES, sizeof *most);
  struct {
    double seconds, bytes;
  } *total = allocate_zeroed(ENTRIES, sizeof *total);
  for (int n = 0; n < ENTRIES; n++) {
    const ProfileEntry *entry = profile_entry_at(n % ACTIVITY_COUNT, n / ACTIVITY_COUNT + NO_LEVEL);
    most[n].calls = (double)entry->calls;
    most[n].seconds = total[n].seconds = profile_seconds(entry);
    most[n].minus_seconds = -most[n].seconds;
    total[n].bytes = entry->bytes;
  }
  world_max(&most->calls, 3 * ENTRIES);
  world_sum(&total->seconds, 2 * ENTRIES);

  int count = 0;
  *lines = allocate_zeroed(ENTRIES, sizeof **lines);
  for (int n = 0; n < ENTRIES; n++)
    if (most[n].calls > 0)
      (*lines)[count++] = (ProfileLine){.name = activity_name(n % ACTIVITY_COUNT),
                                        .level = n / ACTIVITY_COUNT + NO_LEVEL,
                                        .is_communication = n % ACTIVITY_COUNT >= ACTIVITY_HALO,
                                        .calls = (int64_t)most[n].calls,
                                        .least = 0 - most[n].minus_seconds,
                                        .mean = total[n].seconds / world_size(),
                                        .most = most[n].seconds,
                                        .bytes = total[n].bytes};
  free(most);
  free(total);
  return count;
}

WorkCounts statistics_work(void) {
  WorkCounts most;
  MPI_Allreduce(&work_done, &most, sizeof most / sizeof(int64_t), MPI_INT64_T, MPI_MAX,
                world_comm());
  return most;
}
