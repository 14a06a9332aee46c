#include "io/deck/zones.h"

#include "src/base/list.h"
#include "src/base/sort.h"

enum { MOST_GRADED_CELLS = 1 << 24 };

/* Faces that are closer than this share of the mesh are one face. */
static const double SAME_FACE = 1e-9;

/* A cell's width must keep a few digits beside its coordinates. */
static const double LEAST_WIDTH = 1e-12;

static int *cells_along(Mesh *mesh, int axis) {
  return axis == X ? &mesh->x_cells : axis == Y ? &mesh->y_cells : &mesh->z_cells;
}

static double *end_along(Mesh *mesh, int axis) {
  return axis == X ? &mesh->xmax : axis == Y ? &mesh->ymax : &mesh->zmax;
}

/* How far across the zone a cell begins. */
static double share_before(Zone zone, int cell) {
  const double rate = log(zone.growth);
  return rate == 0 ? (double)cell / zone.cells : expm1(cell * rate) / expm1(zone.cells * rate);
}

/* Zone n was given at places[n * place_step]. One zone of equal cells needs no edges. */
static void lay_edges(Problem *problem, int axis, const Place *places, int place_step) {
  Mesh *mesh = &problem->mesh;
  const Zone *zones = problem->zones[axis];
  const int count = problem->zone_counts[axis];
  double cells = 0;
  for (int n = 0; n < count; n++)
    if ((cells += zones[n].cells) > MOST_GRADED_CELLS)
      fail_at(places[(ptrdiff_t)n * place_step], "zones may have at most %d cells along an axis",
              MOST_GRADED_CELLS);
  double *edges = allocate(places->context, (size_t)cells + 1, sizeof *edges), *edge = edges;
  double least = HUGE_VAL;
  *edge = mesh_limits(mesh, axis).least;
  for (int n = 0; n < count; n++) {
    const Place place = places[(ptrdiff_t)n * place_step];
    const double start = *edge;
    if (zones[n].to <= start)
      fail_at(place, "this zone ends at %g, which is not beyond its start at %g", zones[n].to,
              start);
    for (int cell = 1; cell <= zones[n].cells; cell++, edge++) {
      edge[1] = cell < zones[n].cells ? start + share_before(zones[n], cell) * (zones[n].to - start)
                                      : zones[n].to;
      if (!(edge[1] - edge[0] > LEAST_WIDTH * fmax(zones[n].to - edges[0], fabs(edge[1]))))
        fail_at(place, "this zone's least cell is too thin for double precision; use fewer cells, "
                       "or a growth nearer 1");
      least = fmin(least, edge[1] - edge[0]);
    }
  }
  *cells_along(mesh, axis) = (int)cells;
  *end_along(mesh, axis) = *edge;
  if (count == 1 && zones->growth == 1) {
    release(edges);
    return;
  }
  mesh->edges[axis] = edges;
  mesh->least_widths[axis] = least;
}

/* Zones replace a setting. If the command line gave it, that would hide a slip. */
static void overrule(Draft *draft, const char *name, double given, double used, Place zone) {
  Place *place = draft_place(draft, name);
  if (place->source && given != used && place->line == 0)
    fail_at(*place, "%s is %g, but the deck's zones make it %g; change the zones instead", name,
            given, used);
  if (place->source && given != used)
    note(place->context, "the zones make %s %g, in place of the %g on line %d", name, used, given,
         place->line);
  *place = zone;
}

void zones_apply(Draft *draft) {
  Problem *problem = &draft->values.problem;
  Mesh *mesh = &problem->mesh;
  for (int axis = 0; axis < AXES; axis++) {
    Place *places = NULL;
    int count = 0;
    for (int n = 0; n < draft->entries.counts[ENTRY_ZONE]; n++) {
      const Entry *entry = &draft->entries.of[ENTRY_ZONE][n];
      if (entry->axis != axis)
        continue;
      entry_require(entry, 2);
      LIST_APPEND(draft->deck.context, problem->zones[axis], problem->zone_counts[axis],
                  entry->zone);
      LIST_APPEND(draft->deck.context, places, count, entry->place);
    }
    if (!places)
      continue;
    Mesh given = *mesh;
    lay_edges(problem, axis, places, 1);
    const char *name = axis == X ? "x_cells" : axis == Y ? "y_cells" : "z_cells";
    overrule(draft, name, *cells_along(&given, axis), *cells_along(mesh, axis), places[count - 1]);
    overrule(draft, side_name(2 * axis + 1), *end_along(&given, axis), *end_along(mesh, axis),
             places[count - 1]);
    release(places);
  }
}

/* ---- Fitting the boxes ---- */

/* Returns whether equal cells would have fitted too. */
static bool add_zones_between_faces(Problem *problem, Context *context, int axis) {
  const Limits mesh = mesh_limits(&problem->mesh, axis);
  const double width = mesh_cell_side(&problem->mesh, axis),
               near = SAME_FACE * (mesh.most - mesh.least);
  double *faces = allocate(context, 2 * problem->state_count + 1, sizeof *faces);
  int count = 0;
  for (int n = 2; n < 2 * problem->state_count; n++) {
    const State *state = &problem->states[n / 2];
    const double face = n % 2 ? state_limits(state, axis).most : state_limits(state, axis).least;
    if (state->geometry == GEOMETRY_RECTANGLE && face < mesh.most - near)
      faces[count++] = face;
  }
  faces[count++] = mesh.most;
  sort_doubles(faces, count);
  bool fits = true;
  double start = mesh.least;
  for (int n = 0; n < count; n++) {
    if (faces[n] <= start + near)
      continue;
    const Zone zone = {faces[n], 1, (int)fmax(1, round((faces[n] - start) / width))};
    fits &= fabs(zone.cells * width - (zone.to - start)) <= near;
    LIST_APPEND(context, problem->zones[axis], problem->zone_counts[axis], zone);
    start = zone.to;
  }
  release(faces);
  return fits;
}

void zones_fit_boxes(Draft *draft) {
  Problem *problem = &draft->values.problem;
  for (int axis = 0; axis < AXES && axis < mesh_axes(&problem->mesh); axis++) {
    if (problem->zone_counts[axis] > 0)
      continue;
    if (add_zones_between_faces(problem, draft->deck.context, axis))
      problem->zone_counts[axis] = 0;
    else
      lay_edges(problem, axis, draft_place(draft, "zones"), 0);
  }
}
