/* Turns a mesh and its cells into the operator, the temperature and each step's right-hand side.
 * Calls are collective unless they say not. */
#ifndef TEALEAF_PHYSICS_CONDUCTION_H
#define TEALEAF_PHYSICS_CONDUCTION_H

#include "physics/loading.h"
#include "solvers/linear/solve.h"

typedef struct {
  const Mesh *mesh;
  System *system;
  const Operator *a;
  double timestep;      /* that A is made for */
  double *u, *previous; /* the second is u as the last step found it */
  double unit; /* u holds the temperature divided by this power of two, which is nearly always 1 */

  /* These are NULL with a plain operator, whose c gives the density. */
  double *density, *capacity, *source;
  const Problem *painter;       /* the deck that gave the density, or NULL */
  double heat_made, heat_moved; /* in unit time: the sum of the sources, and of their magnitudes */
  double heat_capacity;         /* of the whole body */
  double side_conductance;      /* from the cells along the open sides to what lies beyond */
} Conduction;

/* A's rows are the cells' equations times this. */
static inline double conduction_span(const Conduction *heat) {
  return heat->mesh->is_steady ? 1 : heat->timestep;
}

/* Not collective. A, but for its grid and its coefficients, for cells that come with `materials`.
 */
Operator conduction_operator(const Mesh *mesh, unsigned materials);

/* Not collective. How many fields conduction_load() makes. */
int conduction_fields(const Operator *a);

/* Makes and fills u and A's coefficients. Returns the size of the temperatures that the cells,
 * sides and sources lead one to expect. */
double conduction_load(Conduction *heat, const Mesh *mesh, System *system, const Origins *origins);

/* Makes A again, for a step of another length. */
void conduction_set_timestep(Conduction *heat, double timestep);

/* Not collective. Some of the tile's b, for a step from the present u, in the same unit. */
void conduction_right_hand_side(const Conduction *heat, Box box, double *b);

/* With a stored operator: b - A u for the step from `previous`, in more digits than b itself has.
 */
void conduction_residual(const Conduction *heat, double *r);

TealeafSummary conduction_summary(const Conduction *heat);

/* The integral of capacity * |temperature|. */
double conduction_gross_heat(const Conduction *heat);

/* Not collective. The density, the conductivity, the capacity or the source. It may spoil
 * `previous`. */
void conduction_read(const Conduction *heat, TealeafField field, Box box, double *values);

#endif
