/* Heat conduction on this rank's tile, step by step. Calls are collective unless they say not. */
#ifndef TEALEAF_SOLVERS_SIMULATION_H
#define TEALEAF_SOLVERS_SIMULATION_H

#include "comms/layout.h"
#include "comms/staging.h"
#include "src/settings.h"

typedef struct Simulation Simulation;

typedef struct {
  double volume, mass, energy, u;
} Summary;

typedef struct {
  int iterations; /* as truly done: CG presteps and the solver's own, without PPCG's inner steps */
  bool converged; /* false at the iteration limit, and with fixed iterations */
  double initial_residual; /* norm(r0) */
  double measure;          /* the last r.z or r.r, or Jacobi's sum of changes */
  double error;            /* what the stopping rule holds against eps: the `Conduction error` */

  /* Chebyshev and PPCG */
  bool switched;            /* false if CG finished the step alone */
  int cg_iterations;        /* before the switch */
  double switch_norm;       /* sqrt(r.z) at the switch */
  Spectrum spectrum;        /* at the switch */
  int estimated_iterations; /* Chebyshev's forecast at the switch */
  int64_t inner_iterations; /* PPCG */
  double seconds_after_switch;
} StepResult;

/* Told now and then how a step goes. It ends when `error` falls below eps. */
typedef struct {
  void (*update)(void *self, int iterations, double error);
  void *self;
} StepObserver;

/* The row_group for this solver's layout: the blocks of jac_block must not straddle ranks. */
int simulation_row_group(const SolverSettings *settings);

/* A model must be open. Refuses at once a mesh that memory cannot hold. `layout` must outlive the
 * simulation. */
Simulation *simulation_create(const Mesh *mesh, const SolverSettings *settings,
                              const Layout *layout, Staging staging);

/* Sets the conductivity and the temperature. Call it once, before the first step. */
void simulation_load(Simulation *simulation, CellSource source);
void simulation_destroy(Simulation *simulation);

/* The first step also sets the solver up. Returns when the device has finished. A breakdown fails
 * the run. `observer.update` may be NULL. */
StepResult simulation_step(Simulation *simulation, StepObserver observer);

typedef struct {
  double true_residual; /* norm(u_old - A u) / norm(r0) for the last step; 0 if r0 was 0 */
  double largest_temperature;
  double error_bound; /* no cell is further from the exact answer, as a share of that */
  double in_doubt;    /* the part of the bound that rounding does not explain */
  double condition;   /* a bound on A's */
} Accuracy;

/* Call it once after each step. It takes no trouble over an error of `harmless_share`. */
Accuracy simulation_check_step(Simulation *simulation, double harmless_share);

Summary simulation_summary(Simulation *simulation);

/* Not collective. Fills a row-major array for whole rows of this rank's tile. */
void simulation_read_temperature(Simulation *simulation, Box rows, double *temperature);

/* Not collective. The settings with every `auto` decided, and the halo depth in use. */
const SolverSettings *simulation_settings(const Simulation *simulation);

/* Not collective. The stopping rule as a formula, such as "sqrt(r.z) < eps * norm(r0)". */
const char *simulation_stop_formula(const Simulation *simulation);

/* Not collective. A restart sets what a checkpoint read, to go on bit for bit. */
Carried simulation_carried(const Simulation *simulation);
void simulation_resume(Simulation *simulation, Carried carried);

/* Not collective. The most bytes that this rank's fields and buffers have taken. */
double simulation_peak_bytes(const Simulation *simulation);

/* Not collective. Whether halos pass through host buffers. */
bool simulation_is_staged(const Simulation *simulation);

/* The memory bandwidth of the open device in bytes a second, summed over ranks that all measure at
 * once, counting reads and writes. Needs no simulation. */
double measure_bandwidth(void);

#endif
