#include "physics/brushes.h"

/* The mesh's cells along one axis. */
typedef struct {
  double origin, width;
  int cells;
} Axis;

typedef struct {
  int first, end;
} Interval;

static Axis axis_of(const Mesh *mesh, int along) {
  if (along >= mesh_axes(mesh))
    return (Axis){0, 0, 1};
  return (Axis){mesh_limits(mesh, along).least, mesh_cell_side(mesh, along),
                mesh_cells(mesh).hi[along]};
}

/* The first cell whose point `share` of the way across lies at or beyond `bound`. It bisects on the
 * coordinates themselves, and so rounds as a test of each cell would. */
static int first_reaching(Axis axis, double share, double bound) {
  Interval cells = {0, axis.cells};
  while (cells.first < cells.end) {
    const int middle = cells.first + (cells.end - cells.first) / 2;
    if (axis.origin + axis.width * middle + share * axis.width >= bound)
      cells.end = middle;
    else
      cells.first = middle + 1;
  }
  return cells.first;
}

static double just_above(double value) { return nextafter(value, INFINITY); }

/* A state's edges move in by a hundredth of a cell, clear of the faces that they often lie on. */
static double margin(Axis axis) { return axis.width / 100; }

static double start_along(const Mesh *mesh, const State *state, int along) {
  return along < mesh_axes(mesh) ? state_limits(state, along).least + margin(axis_of(mesh, along))
                                 : 0;
}

static Interval straight_extent(const Mesh *mesh, const State *state, int along) {
  const Axis axis = axis_of(mesh, along);
  const double start = start_along(mesh, state, along);
  if (state->number == 1 || along >= mesh_axes(mesh))
    return (Interval){0, axis.cells};
  if (state->geometry == GEOMETRY_POINT)
    return (Interval){first_reaching(axis, 1, just_above(start)),
                      first_reaching(axis, 0, just_above(start))};
  return (Interval){first_reaching(axis, 1, start),
                    first_reaching(axis, 0, state_limits(state, along).most - margin(axis))};
}

static int nearest_cell(Axis axis, double point) {
  const int after = min_int(first_reaching(axis, 0.5, point), axis.cells - 1);
  const int before = max_int(after - 1, 0);
  return squared_offset(axis.origin, axis.width, before, point) <
                 squared_offset(axis.origin, axis.width, after, point)
             ? before
             : after;
}

/* On the line through a round brush's anchor. */
static int first_where_covered_is(bool wanted, const Mesh *mesh, const Brush *brush, int along,
                                  Interval cells) {
  const Canvas canvas = canvas_of(mesh);
  int cell[AXES] = {brush->anchor[X], brush->anchor[Y], brush->anchor[Z]};
  while (cells.first < cells.end) {
    cell[along] = cells.first + (cells.end - cells.first) / 2;
    if (brush_covers(brush, canvas, cell[X], cell[Y], cell[Z]) == wanted)
      cells.end = cell[along];
    else
      cells.first = cell[along] + 1;
  }
  return cells.first;
}

static Interval round_extent(const Mesh *mesh, const Brush *brush, int along) {
  const Interval before = {0, brush->anchor[along]},
                 after = {brush->anchor[along], axis_of(mesh, along).cells};
  return (Interval){first_where_covered_is(true, mesh, brush, along, before),
                    first_where_covered_is(false, mesh, brush, along, after)};
}

static void place_brush(Brush *brush, const Mesh *mesh, const State *state) {
  brush->is_round = state->number > 1 && state->geometry == GEOMETRY_CIRCLE;
  brush->radius = state->radius;
  brush->cells = mesh_cells(mesh);
  for (int axis = 0; axis < AXES && brush->is_round; axis++) {
    brush->centre[axis] = start_along(mesh, state, axis);
    brush->anchor[axis] = nearest_cell(axis_of(mesh, axis), brush->centre[axis]);
  }
  for (int axis = 0; axis < AXES; axis++) {
    const Interval extent =
        brush->is_round ? round_extent(mesh, brush, axis) : straight_extent(mesh, state, axis);
    brush->cells.lo[axis] = extent.first;
    brush->cells.hi[axis] = max_int(extent.end, extent.first);
    if (!brush->is_round)
      brush->anchor[axis] = extent.first;
  }
}

Canvas canvas_of(const Mesh *mesh) {
  Canvas canvas;
  for (int axis = 0; axis < AXES; axis++) {
    canvas.origin[axis] = axis_of(mesh, axis).origin;
    canvas.width[axis] = axis_of(mesh, axis).width;
  }
  return canvas;
}

Brush brush_of(const Mesh *mesh, const State *state) {
  const unsigned given = state->given;
  const double density = state->density;
  Brush brush = {.density = density,
                 .temperature = has_field(given, TEALEAF_TEMPERATURE) ? state->temperature
                                                                      : density * state->energy,
                 .conductivity = has_field(given, TEALEAF_CONDUCTIVITY)
                                     ? state->conductivity
                                     : mesh_conductivity(mesh, density),
                 .capacity = has_field(given, TEALEAF_CAPACITY) ? state->capacity : 1,
                 .source = has_field(given, TEALEAF_SOURCE) ? state->source : 0};
  place_brush(&brush, mesh, state);
  return brush;
}

Box state_cells(const Mesh *mesh, const State *state) { return brush_of(mesh, state).cells; }
