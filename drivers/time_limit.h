/* --max-seconds: when a run must stop, if it is to write its checkpoint in time. */
#ifndef TEALEAF_DRIVERS_TIME_LIMIT_H
#define TEALEAF_DRIVERS_TIME_LIMIT_H

#include "src/base/context.h"

typedef struct {
  double began, seconds; /* the second is NAN if there is no limit */
  double checkpoint_seconds;
} TimeLimit;

/* `began` is seconds_now() when the program started. */
TimeLimit time_limit_create(Context *context, double began, double seconds,
                            double checkpoint_bytes);

/* A checkpoint has taken so long to write, which is better than a guess. */
void time_limit_learn(TimeLimit *limit, double seconds);

/* By this rank's clock. */
bool time_limit_is_near(const TimeLimit *limit);

#endif
