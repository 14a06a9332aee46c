#include "physics/painting.h"

#include <math.h>

#include "physics/media.h"

/* The cells of a box along one axis. */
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

static double squared_offset(Axis axis, int cell, double centre) {
  const double offset = axis.origin + axis.width * cell + 0.5 * axis.width - centre;
  return offset * offset;
}

/* One line of cells through a ball or a disc, at this squared distance from its centre. */
typedef struct {
  double centre, radius, squared_distance;
} Chord;

static int first_where_inside_is(bool wanted, Axis axis, Interval cells, Chord chord) {
  while (cells.first < cells.end) {
    const int middle = cells.first + (cells.end - cells.first) / 2;
    const double distance =
        sqrt(chord.squared_distance + squared_offset(axis, middle, chord.centre));
    if ((distance <= chord.radius) == wanted)
      cells.end = middle;
    else
      cells.first = middle + 1;
  }
  return cells.first;
}

static Interval cells_on_chord(Axis axis, Chord chord) {
  const int middle = first_reaching(axis, 0.5, chord.centre);
  return (Interval){first_where_inside_is(true, axis, (Interval){axis.first, middle}, chord),
                    first_where_inside_is(false, axis, (Interval){middle, axis.end}, chord)};
}

typedef struct {
  Axis axes[AXES];
  int axis_count;
  Frame frame;
  double *const *fields;
  const State *state;
  double values[CELL_FIELDS]; /* the state's */
} Brush;

static double start_along(const Brush *brush, int along) {
  return state_limits(brush->state, along).least + margin(brush->axes[along]);
}

/* The cells that the state covers along one axis, on a line at this squared distance from its
 * centre, if it is round. */
static Interval extent(const Brush *brush, int along, double squared_distance) {
  const State *state = brush->state;
  const Axis axis = brush->axes[along];
  if (state->number == 1 || along >= brush->axis_count)
    return (Interval){axis.first, axis.end};
  const double start = start_along(brush, along);
  if (state->geometry == GEOMETRY_CIRCLE)
    return cells_on_chord(axis, (Chord){start, state->radius, squared_distance});
  if (state->geometry == GEOMETRY_POINT)
    return (Interval){first_reaching(axis, 1, just_above(start)),
                      first_reaching(axis, 0, just_above(start))};
  return (Interval){first_reaching(axis, 1, start),
                    first_reaching(axis, 0, state_limits(state, along).most - margin(axis))};
}

static double squared_distance_along(const Brush *brush, int along, int cell) {
  return along < brush->axis_count
             ? squared_offset(brush->axes[along], cell, start_along(brush, along))
             : 0;
}

static void fill_row(const Brush *brush, Interval columns, int j, int k) {
  for (int field = 0; field < CELL_FIELDS; field++) {
    if (!brush->fields[field])
      continue;
    double *cells = brush->fields[field] + index_in(brush->frame, columns.first, j, k);
    const double value = brush->values[field];
    for (int n = 0; n < columns.end - columns.first; n++)
      cells[n] = value;
  }
}

static void paint_state(const Brush *brush) {
  const Interval layers = extent(brush, Z, 0);
  Interval columns = extent(brush, X, 0);
  for (int k = layers.first; k < layers.end; k++) {
    const double depth = squared_distance_along(brush, Z, k);
    const Interval rows = extent(brush, Y, depth);
    for (int j = rows.first; j < rows.end; j++) {
      if (brush->state->geometry == GEOMETRY_CIRCLE)
        columns = extent(brush, X, depth + squared_distance_along(brush, Y, j));
      fill_row(brush, columns, j, k);
    }
  }
}

static void load_brush(Brush *brush, const State *state, Conductivity rule) {
  const double density = state->density;
  const double given[] = {density,         state->energy, state->temperature, state->conductivity,
                          state->capacity, state->source};
  const double otherwise[] = {density,
                              state->temperature / density,
                              density * state->energy,
                              rule == CONDUCTIVITY_DENSITY ? density : 1 / density,
                              1,
                              0};
  brush->state = state;
  for (TealeafField field = 0; field <= TEALEAF_SOURCE; field++)
    brush->values[field] = has_field(state->given, field) ? given[field] : otherwise[field];
}

static Brush brush_over(const Mesh *mesh, Box box) {
  Brush brush = {.axis_count = mesh_axes(mesh), .frame = frame_of(box)};
  for (int axis = 0; axis < AXES; axis++)
    brush.axes[axis] = (Axis){mesh_limits(mesh, axis).least, mesh_cell_side(mesh, axis),
                              box.lo[axis], box.hi[axis]};
  return brush;
}

static void paint(void *self, Box box, double *const *fields) {
  const Problem *problem = self;
  Brush brush = brush_over(&problem->mesh, box);
  brush.fields = fields;
  for (int n = 0; n < problem->state_count; n++) {
    load_brush(&brush, &problem->states[n], problem->mesh.conductivity);
    paint_state(&brush);
  }
}

/* From a round state's centre to the nearest cell's, along one axis. */
static double least_squared_distance(const Brush *brush, int along) {
  const Axis axis = brush->axes[along];
  const int next = first_reaching(axis, 0.5, start_along(brush, along));
  return fmin(squared_distance_along(brush, along, max_int(next - 1, axis.first)),
              squared_distance_along(brush, along, min_int(next, axis.end - 1)));
}

Box state_cells(const Mesh *mesh, const State *state) {
  Brush brush = brush_over(mesh, mesh_cells(mesh));
  brush.state = state;
  Box cells;
  for (int axis = 0; axis < AXES; axis++) {
    const Interval interval = extent(&brush, axis,
                                     least_squared_distance(&brush, (axis + 1) % AXES) +
                                         least_squared_distance(&brush, (axis + 2) % AXES));
    cells.lo[axis] = interval.first;
    cells.hi[axis] = max_int(interval.end, interval.first);
  }
  return cells;
}

CellSource problem_cells(const Problem *problem) {
  if (problem->medium)
    return medium_cells(problem);
  return (CellSource){paint, (void *)problem, problem_given_fields(problem) & MATERIAL_FIELDS};
}
