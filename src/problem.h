/* Everything that a deck says. */
#ifndef TEALEAF_SRC_PROBLEM_H
#define TEALEAF_SRC_PROBLEM_H

#include <limits.h>

#include "src/settings.h"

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

enum { NO_END_STEP = INT_MAX };

typedef struct {
  Dialect dialect;
  Mesh mesh;
  SolverSettings solver;

  /* In numerical order; the first fills the mesh. There are none only if a file gives the cells. */
  State *states;
  int state_count;

  /* Where the cells come from instead, or NULL. Given both, the restart is used. */
  char *initial_file, *restart_file;

  double end_time; /* INFINITY if there is none */
  int end_step;

  /* In steps; 0 is off. */
  int summary_frequency, visit_frequency, dump_frequency, checkpoint_frequency;

  int test_problem; /* a label, and 0 if there is none */
  bool check_result, profiler_on, verbose_on, reflective_boundary;
} Problem;

/* Whether the run ends once it has taken `step` steps and reached `time`. */
bool problem_is_over(const Problem *problem, int step, double time);

/* The step at which a run that has reached `step` and `time` is expected to end. */
int problem_last_step(const Problem *problem, int step, double time);

/* Paints the states. `problem` must outlive the result. */
CellSource problem_cells(const Problem *problem);

#endif
