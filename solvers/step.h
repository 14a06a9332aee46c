/* One step's solve: its stopping rule, and the loop that runs until the device says stop. */
#ifndef TEALEAF_SOLVERS_STEP_H
#define TEALEAF_SOLVERS_STEP_H

#include "solvers/simulation.h"
#include "solvers/system.h"

typedef struct {
  System *system;
  StepObserver observer;
  StepResult result;
  double initial_rr;
  /* The stopping rule holds (factor * sqrt(measure))^power against eps. */
  double factor;
  int power;
} Step;

/* A solver. */
typedef struct {
  /* Sets work_fields and what the settings leave open, and returns the depth of halo that the grid
   * needs. */
  int (*plan)(System *system);
  /* Optional: what it will take beyond its work fields. */
  double (*extra_bytes)(const System *system);
  void *(*create)(System *system);
  /* r is in work[0], and is not 0. It leaves its verdict in the device's scalars. */
  void (*solve)(void *self, Step *step);
} Method;

extern const Method JACOBI, CONJUGATE_GRADIENTS, CHEBYSHEV, PPCG, MULTIGRID;

const char *stop_formula(const SolverSettings *settings);

/* Collective. Starts a step, solves it by `method`, and fails the run if that breaks down. */
StepResult step_solve(System *system, const Method *method, void *self, StepObserver observer);

/* Scalars for a recurrence that starts after `iterations`. */
Scalars step_fresh_scalars(const Step *step, int iterations);

/* Tells the observer. */
void step_report(const Step *step, Scalars scalars);

/* Calls iteration() with 0, 1, 2... until the device stops, and returns how many took effect. Each
 * call must end with a FINISH_TEST. Calls beyond the last must change nothing on the host. */
int step_iterate(Step *step, void (*iteration)(void *self, int index), void *self);

/* Launches one more kernel on a device that has stopped. */
void launch_after_stop(Launch launch);

#endif
