/* What every method is given: A, the vectors of one solve, and its stopping rule. */
#ifndef TEALEAF_SOLVERS_LINEAR_SOLVE_H
#define TEALEAF_SOLVERS_LINEAR_SOLVE_H

#include "comms/collective.h"
#include "comms/transport.h"
#include "solvers/linear/operator.h"

enum { MOST_WORK_FIELDS = 8 };

/* A halo that is chosen for the user serves at most so many applications of A, and is at most this
 * share of a tile, which keeps the work done twice near a tenth. */
enum { DEEPEST_CHOSEN_HALO = 12, SIDE_PER_HALO_CELL = 20 };

/* A on the ranks, with what one method needs to solve with it. */
typedef struct {
  Context *context;
  SolverSettings settings;
  const Layout *layout;
  Operator a;
  int depth; /* to which the coefficients need halos */
  int work_fields;
  double *work[MOST_WORK_FIELDS]; /* a solve starts with r in the first */
  Spectrum spectrum;
  bool has_dropped_blocks; /* multigrid has found them too slow */
  int last_rounds;         /* of solve_iterate() */
  int64_t last_heeded;     /* the applications of A when it last looked for an interruption */
  const struct Method *method;
  void *self; /* the method's */
} System;

typedef struct {
  StopRule rule;
  double eps;
  bool is_fixed; /* it takes the most iterations, whatever eps says */
} Stop;

typedef struct {
  bool keeps_history;
  TealeafResidual *history;
  int history_length;
  TealeafWatcher watcher; /* may be NULL */
  void *user;
} Observer;

/* A solve may take the first iterations, and so many more for each digit that its residual has
 * gained. */
typedef struct {
  double first, per_digit;
} Pace;
#define NO_PACE ((Pace){0, 0})

/* The rounds that are being queued together. */
typedef struct {
  int first, rounds;
} Batch;

/* A x = b. Both hold the caller's numbers divided by `unit`, so that their squares stay in range.
 */
typedef struct {
  double *x, *b;
  bool starts_from_b; /* x, which holds the first guess, is a copy of b */
  double unit;
  Stop stop;
  Observer *observer; /* may be NULL */

  System *system;
  TealeafResult result;
  Pace pace; /* a method that uses solve_iterate() may set one */
  struct {
    int iterations;
    double measure;
  } restart; /* see solve_restart() */
  Batch batch;
  Scalars on_host; /* for solve_goes_on() */
  double initial_rr;
  double factor; /* the rule holds (factor * sqrt(measure))^power against eps */
  int power;
} Solve;

/* A solver, as solvers/list.c lists it. */
typedef struct Method {
  /* Sets work_fields and what the settings leave open, and returns the depth of halo that the grid
   * needs. */
  int (*plan)(System *system);
  /* Optional: what it will take beyond its work fields. */
  double (*extra_bytes)(const System *system);
  /* Optional: whatever it keeps from one solve to the next, which the others get as `self`. */
  void *(*create)(System *system);
  /* Optional: A has changed, or a solve was broken off, so what it has made from A is stale. */
  void (*refresh)(void *self, System *system);
  /* r = b - A x is in work[0], and is not 0. It iterates until solve_goes_on() or solve_iterate()
   * stops. */
  void (*solve)(void *self, Solve *solve);
  /* Optional: z = M^-1 r, for its own preconditioner M. */
  void (*precondition)(void *self, System *system, const double *r, double *z);
  const struct Method
      *fused;              /* optional: its faster twin, which runs unless the form is original */
  const char *formulas[2]; /* of the relative and the absolute rule */
  bool takes_preconditioner;
  bool absolute_rule_is_on_measure; /* and not on its square root */
  bool measure_is_linear;           /* in x, and not quadratic */
} Method;

/* Collective. Puts r = b - A x in work[0], and returns r.r. */
double solve_residual(const Solve *solve);

/* What the rule holds against eps. */
double solve_error(const Solve *solve, double measure);

/* Scalars for a recurrence that starts after `iterations`. */
Scalars solve_fresh_scalars(const Solve *solve, int iterations);

/* Tests the stopping rule on `measure`, such as r.r: once before the first iteration, and after
 * each. It counts them, and tells the observer. */
bool solve_goes_on(Solve *solve, double measure);

/* ---- For solvers whose scalars stay on the device, so that the host need not wait for each ----
 */

/* Tells the observer of the last `count` iterations. */
void solve_report(const Solve *solve, int count);

/* The last test has been made again, with a better measure. */
void solve_revise_history(const Solve *solve);

/* Calls iteration() with 0, 1, 2... until the device stops, and returns how many took effect. Each
 * call must end with a test of the rule, after one iteration or two. Calls beyond the last must
 * change nothing on the host. */
int solve_iterate(Solve *solve, void (*iteration)(void *self, int index), void *self);

/* From now on, fresh scalars start where the device has got to. r must be in work[0]. */
void solve_restart(Solve *solve);

/* Whether it stopped by falling behind its pace. If so, it restarts there, with none. */
bool solve_restarts_if_behind(Solve *solve);

/* A device that has stopped skips its launches. Returns what the progress was. */
Progress set_progress(Context *context, Progress progress);

#endif
