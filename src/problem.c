#include "src/problem.h"

#include <math.h>

bool problem_is_over(const Problem *problem, int step, double time) {
  return step > 0 && (time + 1e-16 > problem->end_time || step >= problem->end_step);
}

int problem_last_step(const Problem *problem, int step, double time) {
  double steps_left = ceil((problem->end_time - time) / problem->mesh.timestep - 1e-6);
  return (int)fmax(step + 1.0, fmin(problem->end_step, step + steps_left));
}

/* The cells of a box along x or y. */
typedef struct {
  double origin, width;
  int first, end;
} Axis;

typedef struct {
  int first, end;
} Interval;

/* The first cell whose point `share` of the way across lies at or beyond `bound`. It bisects on the
 * coordinates themselves, so that no rounding depends on how the mesh is divided. */
static int first_reaching(Axis axis, double share, double bound) {
  while (axis.first < axis.end) {
    int middle = axis.first + (axis.end - axis.first) / 2;
    if (axis.origin + axis.width * middle + share * axis.width >= bound)
      axis.end = middle;
    else
      axis.first = middle + 1;
  }
  return axis.first;
}

static double just_above(double value) { return nextafter(value, INFINITY); }

/* A state's edges move in by a hundredth of a cell, clear of the faces that they often lie on. */
static double margin(Axis axis) { return axis.width / 100; }

static Interval centres_within(Axis axis, double centre, double reach) {
  return (Interval){first_reaching(axis, 0.5, centre - reach),
                    first_reaching(axis, 0.5, just_above(centre + reach))};
}

/* The cells that a state's bounding box covers along one axis. */
static Interval extent(const State *state, Axis axis, double least, double most) {
  double start = least + margin(axis);
  if (state->geometry == GEOMETRY_CIRCLE)
    return centres_within(axis, start, state->radius);
  if (state->geometry == GEOMETRY_POINT)
    return (Interval){first_reaching(axis, 1, just_above(start)),
                      first_reaching(axis, 0, just_above(start))};
  return (Interval){first_reaching(axis, 1, start), first_reaching(axis, 0, most - margin(axis))};
}

static Interval chord(const State *circle, Axis x, Axis y, int row) {
  double rise = fabs(y.origin + y.width * row + 0.5 * y.width - (circle->ymin + margin(y)));
  double reach = sqrt(fmax(circle->radius - rise, 0)) * sqrt(circle->radius + rise);
  return centres_within(x, circle->xmin + margin(x), reach);
}

static void fill(double *field, Box box, int row, Interval columns, double value) {
  double *cells = field + (int64_t)(row - box.lo[Y]) * box_width(box);
  for (int i = columns.first - box.lo[X]; i < columns.end - box.lo[X]; i++)
    cells[i] = value;
}

static void paint(void *self, Box box, double *const *fields) {
  double *density = fields[TEALEAF_DENSITY], *temperature = fields[TEALEAF_TEMPERATURE];
  const Problem *problem = self;
  const Axis x = {problem->mesh.xmin, mesh_dx(&problem->mesh), box.lo[X], box.hi[X]};
  const Axis y = {problem->mesh.ymin, mesh_dy(&problem->mesh), box.lo[Y], box.hi[Y]};

  for (int n = 0; n < problem->state_count; n++) {
    const State *state = &problem->states[n];
    Interval rows = {box.lo[Y], box.hi[Y]}, columns = {box.lo[X], box.hi[X]};
    if (n > 0) {
      rows = extent(state, y, state->ymin, state->ymax);
      columns = extent(state, x, state->xmin, state->xmax);
    }
    for (int row = rows.first; row < rows.end; row++) {
      if (n > 0 && state->geometry == GEOMETRY_CIRCLE)
        columns = chord(state, x, y, row);
      fill(density, box, row, columns, state->density);
      if (temperature)
        fill(temperature, box, row, columns, state->density * state->energy);
    }
  }
}

CellSource problem_cells(const Problem *problem) { return (CellSource){paint, (void *)problem, 0}; }
