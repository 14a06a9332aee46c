/* The stages of a step: backward Euler, or Alexander's two-stage SDIRK method, whose stages share
 * one matrix and damp stiff modes as Euler's does. And the length of step that meets a tolerance.
 */
#ifndef TEALEAF_PHYSICS_INTEGRATOR_H
#define TEALEAF_PHYSICS_INTEGRATOR_H

#include "physics/conduction.h"
#include "physics/schedule.h"

static inline int stage_count(const Problem *problem) {
  return problem->mesh.is_steady ? 1 : problem->time_order;
}

/* A stage, from number 0, of the step that begins at `time`. */
Stage stage_of(const Problem *problem, double time, Stride stride, int number);

/* The share of the step for which the heat flows at a stage's end count. */
double stage_weight(const Problem *problem, int number);

/* How many times an error in a stage's answer shows in the step's. */
double stage_amplification(const Problem *problem, int number);

/* Collective, after both stages. The step's error in time, over what the tolerance allows. `range`
 * is of the temperatures so far, in the unit of u. It spoils the system's first work field. */
double time_error_excess(const Conduction *heat, double time, Stride stride, TealeafRange range);

/* The length to try next, after a step with such an excess, for which `wanted` had been asked. */
double next_timestep(Stride stride, double wanted, double excess);

#endif
