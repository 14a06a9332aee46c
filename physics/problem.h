/* Everything that a deck says. */
#ifndef TEALEAF_PHYSICS_PROBLEM_H
#define TEALEAF_PHYSICS_PROBLEM_H

#include <limits.h>

#include "physics/cell_source.h"
#include "physics/mesh.h"
#include "solvers/linear/settings.h"
#include "src/base/context.h"
#include "src/kernels/media.h"

typedef enum { DIALECT_REFERENCE, DIALECT_BRISTOL } Dialect;
typedef enum { GEOMETRY_RECTANGLE, GEOMETRY_CIRCLE, GEOMETRY_POINT } Geometry;

/* What a state may give, after the TealeafFields. */
enum {
  STATE_CONDUCTIVITY_X = CELL_FIELDS, /* and then y and z */
  STATE_OUTSIDE = STATE_CONDUCTIVITY_X + AXES,
  STATE_TRANSFER,
  STATE_FLUX,
  STATE_EMISSIVITY,
  STATE_PROPERTIES
};

/* The coordinates are the deck's own, not yet moved by a hundredth of a cell. A circle's centre,
 * and a point, are at xmin, ymin, zmin. Members that the geometry does not use are zero. */
typedef struct {
  int number;
  unsigned given; /* a bit for each of the STATE_PROPERTIES that the deck gave */
  double density, energy;
  Property conductivity, conductivity_along[AXES], capacity, source;
  bool is_outside;
  Boundary surface; /* of a state that is outside. Any other has just its first temperature here */
  Geometry geometry;
  double xmin, ymin, zmin, xmax, ymax, zmax, radius;
} State;

static inline bool state_gives(const State *state, int property) {
  return state->given >> property & 1;
}

/* Each cell is `growth` times as wide as the one before. */
typedef struct {
  double to, growth;
  int cells;
} Zone;

typedef struct {
  int states[2]; /* their places in the problem's list */
  double resistance;
} Contact;

typedef struct {
  const char *name;
  double at[AXES];
} Probe;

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

  Zone *zones[AXES]; /* from which the mesh has its edges */
  int zone_counts[AXES];
  Table *tables;
  Contact *contacts;
  Probe *probes;
  int table_count, contact_count, probe_count;

  /* Where the cells come from instead, or NULL. Given both, the restart is used. */
  char *initial_file, *restart_file;

  double end_time; /* INFINITY if there is none */
  int end_step;
  LastStep last_step;
  int time_order;
  double time_tolerance; /* 0 if every step is as long as the mesh's timestep */

  /* In steps; 0 is off. */
  int summary_frequency, visit_frequency, dump_frequency, checkpoint_frequency;

  int test_problem; /* a label, and 0 if there is none */
  bool check_result, profiler_on, verbose_on, reflective_boundary;
} Problem;

/* 1 << TealeafField, for each that any state of the body gives. */
unsigned problem_given_fields(const Problem *problem);

/* Likewise, for each of the conductivity, capacity and source that the deck paints. */
static inline unsigned problem_materials(const Problem *problem) {
  return problem->medium ? 0 : problem_given_fields(problem) & MATERIAL_FIELDS;
}

/* Whether it is more than a box of equal cells with fixed, isotropic materials and simple sides,
 * taken in steps of first order. */
bool problem_is_body(const Problem *problem);

/* Whether it keeps to what every TeaLeaf solves: it is no such body, no state has a material or a
 * temperature, no side is open, and the mean is not harmonic. */
bool problem_is_plain(const Problem *problem);

bool problem_has_outside(const Problem *problem);

static inline bool problem_has_zones(const Problem *problem) {
  return problem->zone_counts[X] || problem->zone_counts[Y] || problem->zone_counts[Z];
}

/* Beside the sides of the mesh, and one for the cells that are pinned. */
enum { MOST_OPEN_STATES = 1000, MOST_SURFACES = SIDES + MOST_OPEN_STATES + 1 };

/* A side of the mesh, or an outside state, that is not insulated. */
typedef struct {
  char name[24]; /* such as "xmin" or "state_3" */
  const Boundary *boundary;
  int side;  /* or -1 */
  int state; /* otherwise, its place in the problem's list */
} Opening;

typedef struct {
  Opening *of;
  int count;
} Openings;

/* The sides come first. The caller releases the list. */
Openings problem_openings(Context *context, const Problem *problem);

/* From "xmin" to "zmax". */
const char *side_name(int side);

static inline bool problem_has_cells(const Problem *problem) {
  return problem->state_count > 0 || problem->medium;
}

#endif
