/* What the solvers need to know of a deck. */
#ifndef TEALEAF_SRC_SETTINGS_H
#define TEALEAF_SRC_SETTINGS_H

#include <string.h>

#include "include/tealeaf.h"
#include "src/box.h"

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "the guards against values that are not finite need -fno-fast-math after -Ofast"
#endif

/* Along either side; leaves room for halos and tiles within an int. */
enum { MOST_CELLS_ON_A_SIDE = 1 << 30 };

typedef enum { CONDUCTIVITY_RECIPROCAL_DENSITY, CONDUCTIVITY_DENSITY } Conductivity;

typedef struct {
  int x_cells, y_cells;
  double xmin, ymin, xmax, ymax;
  double timestep;
  Conductivity conductivity;
  bool periodic_x, periodic_y;
} Mesh;

static inline double mesh_dx(const Mesh *mesh) { return (mesh->xmax - mesh->xmin) / mesh->x_cells; }
static inline double mesh_dy(const Mesh *mesh) { return (mesh->ymax - mesh->ymin) / mesh->y_cells; }

static inline Box mesh_cells(const Mesh *mesh) {
  return rectangle(0, 0, mesh->x_cells, mesh->y_cells);
}

/* A single cell's face with itself would carry nothing. */
static inline Triple mesh_wraps(const Mesh *mesh) {
  return (Triple){
      {mesh->periodic_x && mesh->x_cells > 1, mesh->periodic_y && mesh->y_cells > 1, 0}};
}

/* Kernels cannot include the public header, so there are two types for one layout. */
static inline Box box_from(TealeafBox given) {
  Box box;
  memcpy(&box, &given, sizeof box);
  return box;
}

static inline TealeafBox box_for_caller(Box box) {
  TealeafBox given;
  memcpy(&given, &box, sizeof given);
  return given;
}

typedef enum {
  SOLVER_JACOBI,
  SOLVER_CG,
  SOLVER_CHEBYSHEV,
  SOLVER_PPCG,
  SOLVER_MULTIGRID
} SolverKind;
typedef enum {
  PRECONDITIONER_NONE,
  PRECONDITIONER_DIAGONAL,
  PRECONDITIONER_BLOCK,
  PRECONDITIONER_COUNT
} PreconditionerKind;
typedef enum { STOP_RELATIVE, STOP_ABSOLUTE } StopRule;
typedef enum { HANDOVER_REFERENCE, HANDOVER_BRISTOL } Handover; /* whose rule ends the presteps */
typedef enum { CG_FORM_AUTO, CG_FORM_CLASSIC, CG_FORM_ONE_PASS } CgForm;
typedef enum { PRECISION_AUTO, PRECISION_SINGLE, PRECISION_DOUBLE } Precision;
typedef enum { OVERLAP_AUTO, OVERLAP_ALWAYS, OVERLAP_NEVER } Overlap;

typedef struct {
  SolverKind solver;
  PreconditionerKind preconditioner;
  StopRule stop;
  double eps;
  int max_iterations;
  bool fixed_iterations; /* every step takes max_iterations, whatever eps says */
  CgForm cg_form;
  Handover handover;
  int presteps;
  double epslim;
  bool errswitch;
  int inner_steps;
  int halo_depth; /* 0 leaves it to the solver */
  Overlap overlap;
  Precision cycle_precision;
  bool is_reproducible;
} SolverSettings;

/* Where a run's first state comes from. read() fills row-major arrays for a box that this rank
 * owns, and is not collective. `temperature` may be NULL. The simulation does not keep the density,
 * so whoever writes it out reads it here again. */
typedef struct {
  void (*read)(void *self, Box box, double *density, double *temperature);
  void *self;
} CellSource;

/* Bounds on the spectrum, which Chebyshev and PPCG carry from step to step. Zero until known. */
typedef struct {
  double lowest, highest;
} Spectrum;

#endif
