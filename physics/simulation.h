/* A body and its linear solver, whose every answer is checked. time_step.h moves it on in time.
 * Calls are collective unless they say not. Boxes, arrays and results have the user's axes. */
#ifndef TEALEAF_PHYSICS_SIMULATION_H
#define TEALEAF_PHYSICS_SIMULATION_H

#include "physics/accuracy.h"
#include "physics/balance.h"
#include "physics/readings.h"
#include "physics/schedule.h"

typedef struct {
  const Problem *problem;
  Mesh mesh; /* the problem's, in the layout's axes */
  System system;
  Corrector corrector;
  Observer observer;
  Conduction heat;
  double *b;                     /* with a plain operator, it is heat.previous */
  double *x;                     /* for the caller's own vectors; NULL until it is needed */
  double *change;                /* by a nonlinear stage's last solve; NULL until it is needed */
  double *incoming[CELL_FIELDS]; /* during an update */
  Gauges gauges;

  Stride stride; /* of the next step, for whose first stage A and b are ready */
  bool is_ready; /* unless a step was taken back */
  double seconds_preparing;
  HeatAccount account;  /* of the last step */
  TealeafResult result; /* of the last step or solve */
  TealeafState state;
  TealeafRange range;
  Moment origin;  /* whole steps are counted from here, so that no rounding builds up in the time */
  bool is_spoilt; /* by a step that could not be made right */
  bool has_told_of_limit, has_told_of_extra_iterations, has_warned_of_error;

  /* What an interruption must put back. */
  bool is_stepping;
  Spectrum spectrum_before;
} Simulation;

/* `simulation` has its problem and observer. The context's model and transport must be open. */
void simulation_start(Simulation *simulation, Context *context, const Layout *layout,
                      const Origins *origins);

/* Scales u for temperatures of about this size, and adds those that there are to the range. */
void simulation_choose_unit(Simulation *simulation, double largest);

/* After A has changed. */
void simulation_reset_solvers(Simulation *simulation);

/* Goes on to a stage, and has the solvers follow any change in A. Returns the seconds that it took.
 */
double simulation_set_stage(Simulation *simulation, Stage stage);

/* Solves by the stopping rule, and then until the demand is met. `solve` is the demand's. If it
 * goes on from a guess or from an earlier solve, `first_residual` is the norm that the rule is
 * relative to; otherwise it is 0. */
Accuracy simulation_solve_accurately(Simulation *simulation, Solve *solve, const Demand *demand,
                                     double first_residual);

/* Takes back a step or a solve that was interrupted. */
void simulation_undo(Simulation *simulation);

/* Not collective. */
void simulation_read(const Simulation *simulation, TealeafField field, Box box, double *values);

#endif
