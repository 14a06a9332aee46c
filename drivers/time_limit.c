#include "drivers/time_limit.h"

#include <math.h>

#include "src/base/clock.h"

/* A slow disk's rate; and the time to leave a solve, write the logs and end MPI. */
static const double BYTES_PER_SECOND = 1e8, SECONDS_TO_END = 2;

/* A run keeps at least this share of its time for steps. */
static const double LEAST_SHARE = 0.5;

TimeLimit time_limit_create(Context *context, double began, double seconds,
                            double checkpoint_bytes) {
  const TimeLimit limit = {began, seconds, checkpoint_bytes / BYTES_PER_SECOND};
  if (limit.checkpoint_seconds > fmax((1 - LEAST_SHARE) * seconds, SECONDS_TO_END) &&
      !isnan(seconds))
    warn(context,
         "--max-seconds leaves at most %.3g s for a checkpoint of %.3g GB, which a slow disk may "
         "not write in time",
         (1 - LEAST_SHARE) * seconds, 1e-9 * checkpoint_bytes);
  return limit;
}

/* A shared disk is not always as fast. */
void time_limit_learn(TimeLimit *limit, double seconds) { limit->checkpoint_seconds = 2 * seconds; }

bool time_limit_is_near(const TimeLimit *limit) {
  const double last_moment = fmax(limit->seconds - limit->checkpoint_seconds - SECONDS_TO_END,
                                  LEAST_SHARE * limit->seconds);
  return !isnan(limit->seconds) && seconds_now() - limit->began >= last_moment;
}
