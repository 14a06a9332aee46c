/* How many steps a run takes, and how long each is. */
#ifndef TEALEAF_PHYSICS_SCHEDULE_H
#define TEALEAF_PHYSICS_SCHEDULE_H

#include <float.h>
#include <math.h>

#include "physics/problem.h"

/* The steps taken, and the time reached. */
typedef struct {
  int step;
  double time;
} Moment;

static inline Moment moment_of(const TealeafState *state) {
  return (Moment){state->step, state->time};
}

/* Times that differ by less than this are the same, but for rounding. */
static inline double schedule_slack(const Problem *problem, double time) {
  return 1e-9 * problem->mesh.timestep + 2 * DBL_EPSILON * time;
}

static inline bool schedule_is_over(const Problem *problem, Moment now) {
  return now.step > 0 && (problem->mesh.is_steady || now.step >= problem->end_step ||
                          now.time >= problem->end_time - schedule_slack(problem, now.time));
}

static inline bool schedule_adapts(const Problem *problem) {
  return problem->time_tolerance > 0 && !problem->mesh.is_steady;
}

/* The step at which the run is expected to end, if all are as long as the first. */
static inline int schedule_last_step(const Problem *problem, Moment now) {
  const double time_left = problem->end_time - schedule_slack(problem, now.time) - now.time;
  const double steps_left = problem->mesh.is_steady ? 1 : ceil(time_left / problem->mesh.timestep);
  return (int)fmax(fmin(now.step + 1.0, INT_MAX), fmin(problem->end_step, now.step + steps_left));
}

static inline bool schedule_shortens(const Problem *problem) {
  return !problem->mesh.is_steady &&
         (problem->last_step == LAST_STEP_SHORT ||
          (problem->last_step == LAST_STEP_AUTO && !problem->is_family));
}

/* A step in time. */
typedef struct {
  double length, end;
} Stride;

/* The next step. Whole ones are counted from `origin`, so that no rounding builds up in the time.
 */
Stride schedule_stride(const Problem *problem, const TealeafState *state, Moment origin);

/* When the next frame is due, or else the run is to end: the time for which the error matters. */
double schedule_next_output(const Problem *problem, double time);

/* The count that decides whether a frame is due: the step; or if steps are chosen for a tolerance,
 * the time in units of the first, and -1 unless that is whole. */
int schedule_tick(const Problem *problem, Moment now);

/* Rounding must not carry a time past a jump in a table, so this moves it onto any that is near. */
double schedule_snapped(const Problem *problem, double time);

/* Whether a whole step that ended at `now` passed end_time. */
static inline bool schedule_overran(const Problem *problem, Moment now) {
  const double beyond = now.time - problem->end_time, slack = schedule_slack(problem, now.time);
  return !problem->mesh.is_steady && !schedule_adapts(problem) && beyond > slack &&
         beyond < problem->mesh.timestep - slack;
}

/* Whether whole steps from time 0 lead to `now`, even if their lengths were added up one by one. */
static inline bool schedule_is_regular(double timestep, Moment now) {
  return fabs(now.time - now.step * timestep) <= DBL_EPSILON * now.step * now.time;
}

#endif
