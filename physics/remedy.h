/* Messages about an answer that may be inaccurate, with settings that would mend it. */
#ifndef TEALEAF_PHYSICS_REMEDY_H
#define TEALEAF_PHYSICS_REMEDY_H

#include "physics/accuracy.h"

/* The errors that an answer may have, as shares of the range and of the largest flow. */
typedef struct {
  int step; /* 0 for a solve of the caller's own */
  double error, flow_error;
} Doubt;

static inline bool ended_at_limit(const Solve *solve) {
  return !solve->result.converged && !solve->stop.is_fixed && solve->result.extra_iterations == 0;
}

void note_extra_iterations(const Solve *solve, int step);
void tell_of_limit(const Solve *solve, int step);

void warn_of_doubt(const Solve *solve, Doubt doubt);
void warn_of_inherited_error(Context *context, double error);

/* For LACKS_MEMORY and CANNOT_BE_RIGHT. */
_Noreturn void fail_by_doubt(const Demand *demand, Outcome outcome, Doubt doubt);

/* For a nonlinear stage whose last solve still made such a change, in the solve's unit. */
_Noreturn void fail_to_converge(const Demand *demand, int step, double change);

#endif
