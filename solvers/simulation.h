/* Heat conduction step by step: a client of the linear solver, which checks what that returns.
 * Calls are collective unless they say not. */
#ifndef TEALEAF_SOLVERS_SIMULATION_H
#define TEALEAF_SOLVERS_SIMULATION_H

#include "solvers/conduction.h"
#include "solvers/error_bound.h"
#include "src/problem.h"

typedef struct {
  const Problem *problem;
  System system;
  Examiner examiner;
  Observer observer;
  Conduction heat;
  double *b;
  double *x; /* for simulation_solve(); NULL until it is needed */
  TealeafState state;
  double largest_initial_residual;
  bool has_warned_of_limit, has_warned_of_error;
} Simulation;

/* `simulation` has its problem and observer. The context's model and transport must be open. */
void simulation_start(Simulation *simulation, Context *context, const Layout *layout,
                      CellSource cells);

void simulation_resume(Simulation *simulation, TealeafState state);

TealeafResult simulation_step(Simulation *simulation);

/* Both arrays hold the tile. */
TealeafResult simulation_solve(Simulation *simulation, const double *b, double *x);

/* Not collective. */
void simulation_read(const Simulation *simulation, TealeafField field, Box box, double *values);

#endif
