#include "physics/brushes.h"

/* The mesh's cells along one axis. */
typedef struct {
  Ruler ruler;
  int cells;
} Axis;

typedef struct {
  int first, end;
} Interval;

static Axis axis_of(const Mesh *mesh, int along) {
  if (along >= mesh_axes(mesh))
    return (Axis){{0, 0, NULL}, 1};
  return (Axis){{mesh_limits(mesh, along).least, mesh_cell_side(mesh, along), mesh->edges[along]},
                mesh_cells(mesh).hi[along]};
}

/* The first cell whose point `share` of the way across lies at or beyond `bound`. It bisects on the
 * coordinates themselves, and so rounds as a test of each cell would. */
static int first_reaching(Axis axis, double share, double bound) {
  Interval cells = {0, axis.cells};
  while (cells.first < cells.end) {
    const int middle = cells.first + (cells.end - cells.first) / 2;
    if (point_in(axis.ruler, middle, share) >= bound)
      cells.end = middle;
    else
      cells.first = middle + 1;
  }
  return cells.first;
}

static double just_above(double value) { return nextafter(value, INFINITY); }

/* A state's edges move in by a hundredth of the least cell, clear of the faces that they often lie
 * on. */
static double margin(const Mesh *mesh, int along) {
  return (mesh->edges[along] ? mesh->least_widths[along] : mesh_cell_side(mesh, along)) / 100;
}

static double start_along(const Mesh *mesh, const State *state, int along) {
  return along < mesh_axes(mesh) ? state_limits(state, along).least + margin(mesh, along) : 0;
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
                    first_reaching(axis, 0, state_limits(state, along).most - margin(mesh, along))};
}

static int nearest_cell(Axis axis, double point) {
  const int after = min_int(first_reaching(axis, 0.5, point), axis.cells - 1);
  const int before = max_int(after - 1, 0);
  return squared_offset(axis.ruler, before, point) < squared_offset(axis.ruler, after, point)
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
  for (int axis = 0; axis < AXES; axis++)
    canvas.along[axis] = axis_of(mesh, axis).ruler;
  return canvas;
}

Brush brush_of(const Mesh *mesh, const State *state) {
  Brush brush = {.density = state->density,
                 .temperature = state_gives(state, TEALEAF_TEMPERATURE)
                                    ? property_at(state->surface.temperature, 0)
                                    : state->density * state->energy};
  place_brush(&brush, mesh, state);
  return brush;
}

Box state_cells(const Mesh *mesh, const State *state) { return brush_of(mesh, state).cells; }

void mark_outside(const Problem *problem, Box box, unsigned char mark, unsigned char *marks) {
  const Canvas canvas = canvas_of(&problem->mesh);
  for (int n = 0; n < problem->state_count; n++) {
    const Brush brush = brush_of(&problem->mesh, &problem->states[n]);
    const Box cells = box_overlap(brush.cells, box);
    for (int k = cells.lo[Z]; k < cells.hi[Z]; k++)
      for (int j = cells.lo[Y]; j < cells.hi[Y]; j++)
        for (int i = cells.lo[X]; i < cells.hi[X]; i++)
          if (brush_covers(&brush, canvas, i, j, k))
            marks[index_in(frame_of(box), i, j, k)] = problem->states[n].is_outside ? mark : 0;
  }
}

Box probe_cells(const Mesh *mesh, const Probe *probe) {
  Box cells = mesh_cells(mesh);
  for (int along = 0; along < mesh_axes(mesh); along++) {
    const Axis axis = axis_of(mesh, along);
    const double slack = 1e-6 * margin(mesh, along);
    cells.lo[along] = first_reaching(axis, 1, probe->at[along] - slack);
    cells.hi[along] = first_reaching(axis, 0, probe->at[along] + slack);
  }
  return cells;
}
