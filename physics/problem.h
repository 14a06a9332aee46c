/* Everything that a deck says. */
#ifndef TEALEAF_PHYSICS_PROBLEM_H
#define TEALEAF_PHYSICS_PROBLEM_H

#include <limits.h>

#include "physics/cell_source.h"
#include "physics/mesh.h"
#include "solvers/linear/settings.h"
#include "src/kernels/media.h"

typedef enum { DIALECT_REFERENCE, DIALECT_BRISTOL } Dialect;
typedef enum { GEOMETRY_RECTANGLE, GEOMETRY_CIRCLE, GEOMETRY_POINT } Geometry;

/* The coordinates are the deck's own, not yet moved by a hundredth of a cell. A circle's centre,
 * and a point, are at xmin, ymin, zmin. Members that the geometry does not use are zero. */
typedef struct {
  int number;
  unsigned given; /* 1 << TealeafField, for each of the next six that the deck gave */
  double density, energy, temperature, conductivity, capacity, source;
  Geometry geometry;
  double xmin, ymin, zmin, xmax, ymax, zmax, radius;
} State;

/* Coordinates along one axis. */
typedef struct {
  double least, most;
} Limits;

static inline Limits state_limits(const State *state, int axis) {
  return (Limits[]){
      {state->xmin, state->xmax}, {state->ymin, state->ymax}, {state->zmin, state->zmax}}[axis];
}

static inline Limits mesh_limits(const Mesh *mesh, int axis) {
  return (Limits[]){
      {mesh->xmin, mesh->xmax}, {mesh->ymin, mesh->ymax}, {mesh->zmin, mesh->zmax}}[axis];
}

/* A double, which no deck can make overflow. */
static inline double mesh_cell_count(const Mesh *mesh) {
  return (double)mesh->x_cells * mesh->y_cells * max_int(mesh->z_cells, 1);
}

enum { NO_END_STEP = INT_MAX };

/* Where the time step does not divide end_time. By default it is whole only in a family deck. */
typedef enum { LAST_STEP_AUTO, LAST_STEP_WHOLE, LAST_STEP_SHORT } LastStep;

typedef struct TealeafProblem {
  Dialect dialect;
  bool is_family; /* other TeaLeaf codes could pose it: no material, temperature or open side */
  Mesh mesh;
  SolverSettings solver;

  /* In numerical order; the first fills the mesh. There are none only if a medium or a file gives
   * the cells. */
  State *states;
  int state_count;
  Medium medium;
  int medium_seed;

  /* Where the cells come from instead, or NULL. Given both, the restart is used. */
  char *initial_file, *restart_file;

  double end_time; /* INFINITY if there is none */
  int end_step;
  LastStep last_step;

  /* In steps; 0 is off. */
  int summary_frequency, visit_frequency, dump_frequency, checkpoint_frequency;

  int test_problem; /* a label, and 0 if there is none */
  bool check_result, profiler_on, verbose_on, reflective_boundary;
} Problem;

/* 1 << TealeafField, for each that any state gives. */
unsigned problem_given_fields(const Problem *problem);

/* Likewise, for each of the conductivity, capacity and source that the deck paints. */
static inline unsigned problem_materials(const Problem *problem) {
  return problem->medium ? 0 : problem_given_fields(problem) & MATERIAL_FIELDS;
}

/* Whether it keeps to what every TeaLeaf solves: no state has a material or a temperature, no side
 * is open, and the mean is not harmonic. */
bool problem_is_plain(const Problem *problem);

static inline bool problem_has_cells(const Problem *problem) {
  return problem->state_count > 0 || problem->medium;
}

#endif
