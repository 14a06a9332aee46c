/* Whether an answer is right, and going on until it is. A stopping rule can be met far from the
 * answer, so each solve is judged by what its residual says of the temperatures and the heat flows.
 * Where that leaves doubt, it solves for the error, and adds it if it matters. */
#ifndef TEALEAF_PHYSICS_ACCURACY_H
#define TEALEAF_PHYSICS_ACCURACY_H

#include "physics/conduction.h"
#include "physics/correction.h"
#include "physics/error_bound.h"

/* In a whole run: of the range of temperature, and of the largest heat flow. */
#define MOST_ERROR 1e-5
#define MOST_FLOW_ERROR 1e-4

/* With a larger eps, the user has chosen speed over accuracy. */
#define LOOSEST_SAFE_EPS 1e-10

/* Temperatures, here and below, are in the solve's unit. */
typedef struct {
  const Solve *solve; /* which has ended */
  const Conduction *heat;
  bool is_step;         /* or else its right-hand side is the caller's own, and has no heat flows */
  TealeafRange earlier; /* of the sides, and of the steps before */
  double largest_ever;  /* any temperature's magnitude, a steady run's first guess included */
  double earlier_error; /* of the steps before */
  double largest_flow_before;
  double portions; /* the step's allowance is split into so many, of which this solve has one */
  int steps_taken, steps_left;
  bool has_warned; /* so that no time need be spent on avoiding a warning */
} Demand;

typedef enum {
  IS_RIGHT,
  WAS_CUT_SHORT,  /* it may not be right, and the user's settings forbid going on */
  LACKS_MEMORY,   /* with which to go on */
  CANNOT_BE_RIGHT /* no method gains any more */
} Outcome;

typedef struct {
  Outcome outcome;
  TealeafRange range;    /* of the answer */
  ResidualSize residual; /* likewise */
  double error;          /* in any cell, from this solve */
  Flows flows;
  double flow_error;
  bool flows_are_resolved; /* or else they are too small for double precision */
  int extra_iterations[2]; /* for each CorrectionMethod */
  double extra_seconds;
} Accuracy;

/* Collective. It may change the solve's x. */
Accuracy accuracy_reach(const Demand *demand, Corrector *corrector);

/* How many times the errors exceed what this solve is allowed. */
double accuracy_excess(const Demand *demand, const Accuracy *found);

static inline bool accuracy_has_failed(const Accuracy *found) {
  return found->outcome == LACKS_MEMORY || found->outcome == CANNOT_BE_RIGHT;
}

/* What the user is given as the bound. A steady solve has none, and gives its estimate. */
static inline double accuracy_bound(const Accuracy *found) {
  return isfinite(found->residual.bound) ? found->residual.bound : found->error;
}

/* No error is no share, even of nothing. */
static inline double share_of(double error, double whole) { return error <= 0 ? 0 : error / whole; }

/* The error so far as a share of the range, less what rounding leaves in any answer. */
double error_share(double error, TealeafRange range, int steps);

/* The flows' error as a share of the largest, likewise. */
double flow_error_share(const Demand *demand, const Accuracy *found);

#endif
