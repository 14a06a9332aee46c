/* The linear system A u = u0 on this rank's tile, as every solver sees it. */
#ifndef TEALEAF_SOLVERS_SYSTEM_H
#define TEALEAF_SOLVERS_SYSTEM_H

#include "comms/collective.h"
#include "src/settings.h"

enum { MOST_WORK_FIELDS = 8 };

typedef struct {
  SolverSettings settings;
  const Layout *layout;
  Grid grid;
  Transfer *halo; /* one cell deep */
  Buffer c, u, u0;
  int work_fields;
  Buffer work[MOST_WORK_FIELDS]; /* a step starts with r in the
                                    first */
  double unit; /* u holds temperature / unit, a power of two, so that its squares stay in range */
  double least_c, most_c; /* over the whole mesh */
  Spectrum spectrum;
} System;

/* Collective. Fills c and u, and c's halo to `depth`. */
void system_load(System *system, CellSource source, Conductivity conductivity, int depth);

/* Collective. Both put r in work[0], and return r.r. The first also keeps u as u0. */
double system_start_step(System *system);
double system_residual(System *system);

/* A's eigenvalues lie between 1 and this. */
double system_condition(const System *system);

/* No eigenvalue of the preconditioned operator lies outside these. */
Spectrum system_certain_spectrum(const System *system);

/* Collective. Fails the run unless every rank has room for `bytes` in all. */
void system_require_memory(double bytes);

#endif
