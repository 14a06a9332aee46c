/* Where one rank's time goes, and how much work it has done. Only solving is counted. */
#ifndef TEALEAF_SRC_DEVICE_PROFILE_H
#define TEALEAF_SRC_DEVICE_PROFILE_H

#include <stdbool.h>
#include <stdint.h>

#include "src/base/clock.h"
#include "src/kernels/copies.h"

typedef struct {
  int64_t operator_applications; /* on the finest mesh; a red-black sweep counts as one */
  int64_t halo_exchanges;        /* also counted on one rank, where they send nothing */
  int64_t global_sums;           /* likewise */
  int64_t messages, message_bytes;
} WorkCounts;

/* An activity is a kernel's CopyId or one of these. */
enum { ACTIVITY_HALO = COPY_COUNT, ACTIVITY_GLOBAL_SUM, ACTIVITY_COUNT };
enum { NO_LEVEL = -1, MOST_LEVELS = 63 };
const char *activity_name(int activity);

/* Only some calls may be timed; they stand for the rest, byte for byte. The first may have had to
 * load its kernel, so it stands for itself alone. */
typedef struct {
  int64_t calls;
  double bytes, first_bytes, first_seconds, timed_bytes, timed_seconds;
  double untimed_bytes; /* that are still to go before a call is timed */
  bool has_begun;
} ProfileEntry;

typedef struct Profile {
  WorkCounts work; /* always running */
  WorkCounts kept; /* between profile_start() and profile_stop() */
  bool is_timing;
  int level; /* of multigrid, to which activities are charged */
  ProfileEntry entries[MOST_LEVELS + 1][ACTIVITY_COUNT];
} Profile;

void profile_start(Profile *profile, bool is_timing);
void profile_stop(Profile *profile);

ProfileEntry *profile_entry(Profile *profile, int activity);
double profile_seconds(const ProfileEntry *entry);

/* Adds to an activity all of whose calls are timed. */
void profile_add(Profile *profile, int activity, int calls, double bytes, double seconds);

#endif
