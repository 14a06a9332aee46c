/* Turns a mesh and its cells into the operator, the temperature and each step's right-hand side.
 * Calls are collective unless they say not. */
#ifndef TEALEAF_SOLVERS_CONDUCTION_H
#define TEALEAF_SOLVERS_CONDUCTION_H

#include "solvers/solve.h"

typedef struct {
  const Mesh *mesh;
  const Operator *a;
  double *u;
  double unit; /* u holds the temperature divided by this power of two, which is nearly always 1 */

  /* These are NULL with a plain operator, whose c gives the density. */
  double *density, *capacity, *source;
  double heat_made, heat_moved; /* in unit time: the sum of the sources, and of their magnitudes */
} Conduction;

/* Not collective. A, but for its grid and its coefficients, for cells that come with `materials`.
 */
Operator conduction_operator(const Mesh *mesh, unsigned materials);

/* Not collective. How many fields conduction_load() makes. */
int conduction_fields(const Operator *a);

/* Makes and fills u and A's coefficients, whose halos reach to `depth`. Returns the size of the
 * temperatures that the cells, sides and sources lead one to expect. */
double conduction_load(Conduction *heat, const Mesh *mesh, System *system, int depth,
                       CellSource source);

/* Not collective. Some of the tile's b, for a step from the present u, in the same unit. */
void conduction_right_hand_side(const Conduction *heat, Box box, double *b);

/* What enters through each side in unit time. */
void conduction_flows(const Conduction *heat, double flows[SIDES]);

/* What would leave in unit time if the cells were one degree warmer than every open side. */
double conduction_leakiness(const Conduction *heat);

TealeafSummary conduction_summary(const Conduction *heat);

/* Not collective. The density, the conductivity, the capacity or the source. */
void conduction_read(const Conduction *heat, TealeafField field, Box box, double *values);

#endif
