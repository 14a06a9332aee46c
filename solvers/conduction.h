/* Turns a mesh and its cells into the operator and the temperature. Calls are collective. */
#ifndef TEALEAF_SOLVERS_CONDUCTION_H
#define TEALEAF_SOLVERS_CONDUCTION_H

#include "solvers/solve.h"

/* Not collective. A, but for its grid and its coefficients. */
Operator conduction_operator(const Mesh *mesh);

/* Fills A's c, with its halo to `depth`, and u. Returns the largest magnitude of u. */
double conduction_load(System *system, int depth, Conductivity conductivity, CellSource source,
                       double *u);

/* u holds the temperature divided by `unit`. */
TealeafSummary conduction_summary(const Operator *a, const Mesh *mesh, const double *u,
                                  double unit);

/* Not collective. */
void conduction_read_density(const Operator *a, Conductivity conductivity, Box box, double *values);

#endif
