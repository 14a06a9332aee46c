/* A phase of the benchmark: one solve, timed over and over, with every cell of each answer checked
 * on the device. docs/benchmark.md has the rules. */
#ifndef TEALEAF_PHYSICS_BENCHMARK_H
#define TEALEAF_PHYSICS_BENCHMARK_H

#include "solvers/linear/solve.h"

/* Collective. `x` and `b` are fields of the system's, which it overwrites. */
TealeafPhaseResult benchmark_phase(System *system, double *x, double *b, const TealeafPhase *phase);

#endif
