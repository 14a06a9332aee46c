/* A body's heat at one stage of a step, and that stage's right-hand side. conduction.c makes it,
 * and takes it from stage to stage. */
#ifndef TEALEAF_PHYSICS_HEAT_H
#define TEALEAF_PHYSICS_HEAT_H

#include "physics/surfaces.h"
#include "solvers/linear/solve.h"
#include "src/device/extremes.h"

/* A step is one implicit solve, or at second order two, of src/kernels/conduction.h's equation. */
typedef struct {
  double timestep; /* of the whole step */
  double span;     /* A's rows are the cells' equations times this */
  double time;     /* at its end, when tables are read */
  double carry;
  bool is_guess; /* u is only a steady run's first guess */
} Stage;

typedef struct {
  const Mesh *mesh; /* in the grid's axes */
  System *system;
  const Operator *a;
  Extremes extremes;
  Body body; /* with a plain operator, its own conductivity is c, which gives the density */
  Surfaces surfaces;
  Bias bias;
  Stage stage;

  double *u, *previous; /* the second is u as the last step found it */
  double *first_stage;  /* u as that step's first stage left it; NULL at first order */
  double unit; /* u holds the temperature divided by this power of two, which is nearly always 1 */

  const Problem *painter;       /* the deck that gave the density, or NULL */
  double heat_made, heat_moved; /* in unit time: the sum of the sources, and of their magnitudes */
  bool is_at_rest;              /* it is steady, and nothing drives heat through it */
  double heat_capacity;         /* of the whole body, where each table is at its least */
} Conduction;

/* Whether A or b depends on the temperature that is being solved for. */
static inline bool conduction_is_nonlinear(const Conduction *heat) {
  return heat->body.conductivity_varies || heat->body.capacity_varies || heat->surfaces.radiate;
}

/* Whether some part of the body may be beyond the reach of every given temperature, and A singular.
 */
static inline bool conduction_may_maroon(const Conduction *heat) {
  return heat->mesh->is_steady && (heat->a->has_gaps || mesh_has_drop(heat->mesh));
}

/* Not collective. Some of the tile's b, for the stage, in a step that began at `start`. */
void conduction_right_hand_side(const Conduction *heat, const double *start, Box box, double *b);

/* With a stored operator: b - A u for the step from `previous`, in more digits than b itself has.
 */
void conduction_residual(const Conduction *heat, double *r);

#endif
