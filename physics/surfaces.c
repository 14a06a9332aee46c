#include "physics/surfaces.h"

#include "physics/brushes.h"
#include "src/base/memory.h"

static const double STEFAN_BOLTZMANN = 5.670374419e-8; /* W / m^2 K^4 */

static Box cells_along_side(const Grid *grid, int side) {
  Box layer = grid->mesh;
  layer.lo[side / 2] = side % 2 ? grid->mesh.hi[side / 2] - 1 : 0;
  layer.hi[side / 2] = layer.lo[side / 2] + 1;
  return layer;
}

/* Where an axis wraps, a cell at either end may touch the state. */
static Box cells_around_state(const Body *body, const State *state) {
  const Grid *grid = body->grid;
  Box box = box_grown(box_swapped(state_cells(&body->problem->mesh, state), grid->swap), 1);
  for (int axis = 0; axis < AXES; axis++)
    if (grid->wraps.along[axis] && (box.lo[axis] < 0 || box.hi[axis] > grid->mesh.hi[axis])) {
      box.lo[axis] = 0;
      box.hi[axis] = grid->mesh.hi[axis];
    }
  return box_overlap(box, grid->mesh);
}

Surfaces surfaces_create(const Body *body, Transfer *halo) {
  const Grid *grid = body->grid;
  const Openings openings = problem_openings(grid->context, body->problem);
  const int count = openings.count;
  Surfaces surfaces = {body, halo, allocate(grid->context, count + 1, sizeof(Surface)), count,
                       .listed = count};
  for (int n = 0; n < count; n++) {
    const Opening opening = surfaces.of[n].opening = openings.of[n];
    const Boundary *boundary = opening.boundary;
    surfaces.of[n].cells = opening.side >= 0
                               ? cells_along_side(grid, side_swapped(opening.side, grid->swap))
                               : cells_around_state(body, &body->problem->states[opening.state]);
    surfaces.radiate |= !property_is_zero(boundary->emissivity);
    surfaces.leaks_vary |= boundary->transfer.table != NULL;
  }
  release(openings.of);
  static const Boundary PINNED_AT_ZERO = {.kind = SIDE_FIXED};
  if (body->scales.is_steady && mesh_has_drop(&body->problem->mesh))
    surfaces.of[surfaces.count++] = (Surface){{"", &PINNED_AT_ZERO, PINS, 0}, .cells = grid->mesh};
  surfaces_follow_time(&surfaces);
  return surfaces;
}

static double seeming_rise(const Surfaces *surfaces, int side) {
  return (side % 2 ? -1 : 1) * surfaces->body->problem->mesh.drops[side / 2];
}

Law surface_law(const Surfaces *surfaces, int number, double time) {
  const Opening *opening = &surfaces->of[number].opening;
  const Boundary *boundary = opening->boundary;
  const double unit = surfaces->body->scales.unit;
  const bool is_joined = boundary->kind == SIDE_JOINED;
  const double emissivity = property_at(boundary->emissivity, time);
  return (Law){.side = opening->side >= 0 ? side_swapped(opening->side, surfaces->body->grid->swap)
                                          : opening->side,
               .label = opening->state,
               .is_held = boundary->kind == SIDE_FIXED,
               .is_joined = is_joined,
               .temperature = (is_joined ? seeming_rise(surfaces, opening->side)
                                         : property_at(boundary->temperature, time)) /
                              unit,
               .transfer = property_at(boundary->transfer, time),
               .flux = property_at(boundary->flux, time) / unit,
               .radiance = emissivity > 0 ? emissivity * STEFAN_BOLTZMANN * unit * unit * unit : 0};
}

void surfaces_follow_time(Surfaces *surfaces) {
  for (int n = 0; n < surfaces->count; n++) {
    surfaces->of[n].law = surface_law(surfaces, n, surfaces->body->scales.time);
    surfaces->of[n].law.coldest = surfaces->coldest / surfaces->body->scales.unit;
  }
}

#define FOR_EACH_SURFACE(surfaces, surface)                                                        \
  for (Surface *surface = (surfaces)->of; surface < (surfaces)->of + (surfaces)->count; surface++)

static bool leaks_along(const Surface *surface, int axis) {
  return boundary_has_temperature(surface->opening.boundary) &&
         (axis == AXES || surface->law.side < 0 || surface->law.side / 2 == axis);
}

bool surfaces_leak_along(const Surfaces *surfaces, int axis) {
  FOR_EACH_SURFACE(surfaces, surface) {
    if (axis < surfaces->body->scales.axes && leaks_along(surface, axis))
      return true;
  }
  return false;
}

void surfaces_add_leaks(const Surfaces *surfaces, int axis, double factor, const Grid *grid,
                        Element element, Buffer field) {
  const Body *body = surfaces->body;
  FOR_EACH_SURFACE(surfaces, surface) {
    if (leaks_along(surface, axis))
      launch_over(grid->context,
                  LAUNCH(body->grid, add_leak, element, BODY_OF(body), .law = surface->law,
                         .axis = axis, .factor = factor, .v = field,
                         .v_frame = grid->parameters.frame),
                  box_overlap(surface->cells, grid->tile));
  }
}

void surfaces_add_inflow(const Surfaces *surfaces, const double *u, Box box, double *r) {
  const Body *body = surfaces->body;
  FOR_EACH_SURFACE(surfaces, surface) {
    launch_over(body->grid->context,
                LAUNCH(body->grid, add_inflow, 0, BODY_OF(body), .law = surface->law,
                       .u = surface->law.is_joined ? NULL : u, .r = r),
                box_overlap(surface->cells, box));
  }
}

/* The sums of the kernel heat_flow. */
static Sums crossing_of(const Body *body, const Surface *surface, const double *u) {
  Launch launch = LAUNCH(body->grid, heat_flow, 0, BODY_OF(body), .law = surface->law, .u = u);
  launch.parameters.box = box_overlap(surface->cells, body->grid->tile);
  return global_sums(body->grid->context, launch);
}

void surfaces_measure_leaks(Surfaces *surfaces) {
  FOR_EACH_SURFACE(surfaces, surface) {
    const bool conducts = surface->opening.boundary->kind != SIDE_FLUX;
    surface->leak = conducts ? crossing_of(surfaces->body, surface, NULL).of[1] : 0;
  }
}

double as_flow(const Body *body, double sum) {
  return sum * mesh_cell_volume(&body->problem->mesh) / body->scales.span;
}

/* With `is_change`, less what would enter if u were 0. */
static void find_flows(const Surfaces *surfaces, double *u, bool is_change, Flows *flows) {
  const Body *body = surfaces->body;
  if (mesh_has_drop(&body->problem->mesh))
    transfer_now(surfaces->halo, (FieldPair){DOUBLES, u, NULL});
  flows->count = surfaces->count;
  for (int n = 0; n < surfaces->count; n++)
    flows->of[n] = as_flow(body, crossing_of(body, &surfaces->of[n], u).of[is_change ? 2 : 0]);
}

void surfaces_flows(const Surfaces *surfaces, double *u, Flows *flows) {
  find_flows(surfaces, u, false, flows);
}

void surfaces_flow_changes(const Surfaces *surfaces, double *v, Flows *changes) {
  find_flows(surfaces, v, true, changes);
}

double surfaces_conductance(const Surfaces *surfaces) {
  double total = 0;
  FOR_EACH_SURFACE(surfaces, surface) total += surface->leak;
  return as_flow(surfaces->body, total);
}

TealeafRange surfaces_temperatures(const Surfaces *surfaces) {
  TealeafRange range = EMPTY_RANGE;
  FOR_EACH_SURFACE(surfaces, surface) {
    if (leaks_along(surface, AXES))
      range =
          range_joined(range, (TealeafRange){surface->law.temperature, surface->law.temperature});
  }
  return range;
}

TealeafRange surfaces_temperatures_ever(const Surfaces *surfaces) {
  TealeafRange range = EMPTY_RANGE;
  FOR_EACH_SURFACE(surfaces, surface) {
    if (leaks_along(surface, AXES))
      range = range_joined(range, property_range(surface->opening.boundary->temperature));
  }
  return range_scaled(range, 1 / surfaces->body->scales.unit);
}

bool surfaces_drive_heat(const Surfaces *surfaces, bool are_joined) {
  FOR_EACH_SURFACE(surfaces, surface) {
    if (surface->law.flux != 0 || surface->law.is_joined)
      return true;
  }
  return are_joined && range_width(surfaces_temperatures(surfaces)) > 0;
}
