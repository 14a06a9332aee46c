#include "comms/statistics.h"

#include "comms/node.h"
#include "comms/ranks.h"
#include "src/base/memory.h"
#include "src/device/device.h"
#include "src/device/profile.h"

static void gather_activities(Context *context, TealeafCosts *costs) {
  enum { ENTRIES = (MOST_LEVELS + 1) * ACTIVITY_COUNT };
  struct {
    double calls, seconds, minus_seconds;
  } *most = allocate(context, ENTRIES, sizeof *most);
  struct {
    double seconds, bytes;
  } *total = allocate(context, ENTRIES, sizeof *total);
  for (int n = 0; n < ENTRIES; n++) {
    const ProfileEntry *entry = &context->profile->entries[n / ACTIVITY_COUNT][n % ACTIVITY_COUNT];
    most[n].calls = (double)entry->calls;
    most[n].seconds = total[n].seconds = profile_seconds(entry);
    most[n].minus_seconds = -most[n].seconds;
    total[n].bytes = entry->bytes;
  }
  ranks_max(context, (double *)most, 3 * ENTRIES);
  ranks_sum(context, (double *)total, 2 * ENTRIES);

  TealeafActivity *activities = allocate(context, ENTRIES, sizeof *activities);
  for (int n = 0; n < ENTRIES; n++)
    if (most[n].calls > 0)
      activities[costs->activity_count++] =
          (TealeafActivity){.name = activity_name(n % ACTIVITY_COUNT),
                            .level = n / ACTIVITY_COUNT + NO_LEVEL,
                            .is_communication = n % ACTIVITY_COUNT >= ACTIVITY_HALO,
                            .calls = (int64_t)most[n].calls,
                            .least = 0 - most[n].minus_seconds,
                            .mean = total[n].seconds / context->ranks.size,
                            .most = most[n].seconds,
                            .bytes = total[n].bytes};
  costs->activities = activities;
  release(most);
  release(total);
}

TealeafRank statistics_of_rank(Context *context) {
  const Device *device = context->device;
  TealeafRank own = {.sharers = node_sharers(context),
                     .field_bytes = fmax(device->bytes_taken, device->bytes_expected)};
  own.memory_bytes = node_memory(context) / own.sharers;
  for (int level = 0; level <= MOST_LEVELS; level++)
    for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
      *(activity < ACTIVITY_HALO ? &own.kernel_seconds : &own.wait_seconds) +=
          profile_seconds(&context->profile->entries[level][activity]);
  return own;
}

TealeafCosts statistics_gather(Context *context) {
  WorkCounts most = context->profile->kept;
  ranks_reduce(context, &most, sizeof most / sizeof(int64_t), MPI_INT64_T, MPI_MAX);
  TealeafCosts costs = {.operator_applications = most.operator_applications,
                        .halo_exchanges = most.halo_exchanges,
                        .global_sums = most.global_sums,
                        .messages = most.messages,
                        .message_bytes = most.message_bytes,
                        .field_bytes = context->device->bytes_taken,
                        .most_field_bytes = context->device->bytes_taken};
  ranks_sum(context, &costs.field_bytes, 1);
  ranks_max(context, &costs.most_field_bytes, 1);
  gather_activities(context, &costs);
  return costs;
}
