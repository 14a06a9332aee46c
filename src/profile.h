/* Where one rank's time goes, and how much work it has done. */
#ifndef TEALEAF_SRC_PROFILE_H
#define TEALEAF_SRC_PROFILE_H

#include <stdbool.h>
#include <stdint.h>

#include "src/kernels/list.h"

typedef struct {
  int64_t operator_applications; /* on the finest mesh; a red-black sweep counts as one */
  int64_t halo_exchanges;        /* also counted on one rank, where they send nothing */
  int64_t global_sums;           /* likewise */
  int64_t messages, message_bytes;
} WorkCounts;

extern WorkCounts work_done;

/* Seconds on a monotonic clock. */
double seconds_now(void);

void profile_enable(void);
bool profile_is_enabled(void);

/* What is done between these two is left out of the profile and of the counts of work. */
void profile_pause(void);
void profile_resume(void);

/* An activity is a kernel's number or one of these. */
enum { ACTIVITY_HALO = KERNEL_COUNT, ACTIVITY_GLOBAL_SUM, ACTIVITY_COUNT };
enum { NO_LEVEL = -1, MOST_LEVELS = 63 };
const char *activity_name(int activity);

/* Only some calls may be timed; they stand for the rest, byte for byte. */
typedef struct {
  int64_t calls;
  double bytes, timed_bytes, timed_seconds;
  double untimed_until; /* the value of `bytes` at which the next call is timed */
} ProfileEntry;

/* What follows is charged to this multigrid level. */
void profile_set_level(int level);
ProfileEntry *profile_entry(int activity);
const ProfileEntry *profile_entry_at(int activity, int level);
double profile_seconds(const ProfileEntry *entry);

/* Adds to an activity all of whose calls are timed. */
void profile_add(int activity, int calls, double bytes, double seconds);

#endif
